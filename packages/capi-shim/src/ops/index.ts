// tensorflow/c/ops.h
export * from "./definitions.ts";
export * from "./shape-inference.ts";
