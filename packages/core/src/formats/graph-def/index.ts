export * from "./export.ts";
export * from "./import.ts";
export {
  type FunctionSource,
  type ImportOptions,
  importNodes,
  indexedOutput,
  type NodePolicy,
  sourceOf,
} from "./nodes.ts";
