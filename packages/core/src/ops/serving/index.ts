// Ops that served models hold and few programs call. Nothing else is exported here.
export * from "./detection.ts";
export * from "./spectrograms.ts";
export * from "./tables.ts";
export * from "./vocabularies.ts";
export * from "./wav.ts";
