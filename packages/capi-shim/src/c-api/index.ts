// tensorflow/c/c_api.h, one file for each section.
export * from "./devices.ts";
export * from "./graphs.ts";
export * from "./libraries.ts";
export * from "./process.ts";
export * from "./registry.ts";
export * from "./servers.ts";
export * from "./tensors.ts";
