export * from "./export.ts";
export * from "./import.ts";
export { type FunctionSource, type ImportOptions, importNodes, indexedOutput, sourceOf } from "./nodes.ts";
