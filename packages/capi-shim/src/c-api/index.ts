// tensorflow/c/c_api.h, one file for each section.
export * from "./devices.ts";
export * from "./graphs.ts";
export * from "./servers.ts";
export * from "./tensors.ts";
