export { InterpreterBackend } from "./backend.ts";
