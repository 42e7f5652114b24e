// tensorflow/c/eager/c_api.h, one file for each section.
export * from "./attrs.ts";
export * from "./clusters.ts";
export * from "./contexts.ts";
export * from "./functions.ts";
export * from "./handles.ts";
export * from "./ops.ts";
