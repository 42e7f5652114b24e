// tensorflow/c/kernels.h
export * from "./builders.ts";
export * from "./construction.ts";
export * from "./surroundings.ts";
export * from "./tensors.ts";
