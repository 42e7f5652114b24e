// Only loaders and the C API need sessions, so the main entry never imports this.
export { checkEdges } from "./linking.ts";
export { PartialRun } from "./partial-run.ts";
export { completed, isVariableNode, Session } from "./session.ts";
