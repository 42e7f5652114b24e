export * from "./function.ts";
export * from "./graph.ts";
export * from "./inference.ts";
export { runNode } from "./schedule.ts";
export * from "./tensor-spec.ts";
export * from "./tracer.ts";
