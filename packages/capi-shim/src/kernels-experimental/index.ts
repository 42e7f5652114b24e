// tensorflow/c/kernels_experimental.h
export * from "./arguments.ts";
export * from "./variables.ts";
export * from "./variants.ts";
