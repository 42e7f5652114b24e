// Only loaders and the C API need sessions, so the main entry never imports this.
export { isVariableNode, Session } from "./session.ts";
