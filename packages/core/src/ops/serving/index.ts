// Ops that served models hold and few programs call. Nothing else is exported here.
export * from "./buffers.ts";
export * from "./closeness.ts";
export * from "./crosses.ts";
export * from "./csv.ts";
export * from "./detection.ts";
export * from "./generators.ts";
export * from "./hashing.ts";
export * from "./images.ts";
export * from "./older.ts";
export * from "./quantization.ts";
export * from "./sparse.ts";
export * from "./spectrograms.ts";
export * from "./tables.ts";
export * from "./text.ts";
export * from "./transcripts.ts";
export * from "./vocabularies.ts";
export * from "./wav.ts";
