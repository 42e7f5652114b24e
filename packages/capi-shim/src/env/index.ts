// tensorflow/c/env.h
export * from "./files.ts";
export * from "./process.ts";
export * from "./writable-files.ts";
