export { InterpreterBackend } from "./interpreter/index.ts";

/** A program that stays on the GPU never loads this code. */
export const importWasmBackend = (): Promise<typeof import("./wasm-backend.ts")> => import("./wasm-backend.ts");
