export * from "./arguments.ts";
export * from "./attrs.ts";
export * from "./chunks.ts";
export * from "./definition.ts";
export * from "./registry.ts";
export * from "./signatures.ts";
