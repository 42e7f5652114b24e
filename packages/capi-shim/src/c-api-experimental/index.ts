// tensorflow/c/c_api_experimental.h, one file for each section.

export * from "./checkpoints.ts";
export * from "./clusters.ts";
export * from "./graphs.ts";
export * from "./handles.ts";
export * from "./libraries.ts";
export * from "./op-queries.ts";
export * from "./shape-lists.ts";
export * from "./statuses.ts";
