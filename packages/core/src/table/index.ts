export * from "./arguments.ts";
export * from "./attrs.ts";
export * from "./definition.ts";
export * from "./registry.ts";
