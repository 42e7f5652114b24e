// tensorflow/c/eager/c_api_experimental.h, one file for each section.

export * from "./cancellation.ts";
export * from "./clusters.ts";
export * from "./contexts.ts";
export * from "./coordination.ts";
export * from "./custom-devices.ts";
export * from "./executors.ts";
export * from "./functions.ts";
export * from "./handles.ts";
export * from "./monitoring.ts";
export * from "./ops.ts";
