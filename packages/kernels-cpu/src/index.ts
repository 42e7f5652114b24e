export { InterpreterBackend } from "./interpreter/index.ts";
