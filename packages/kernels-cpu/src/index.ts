export { InterpreterBackend } from "./interpreter/index.ts";
export { createWasmBackend } from "./wasm-backend.ts";
