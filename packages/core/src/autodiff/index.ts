export * from "./backpropagation.ts";
export * from "./entries.ts";
export * from "./structure.ts";
export * from "./tape.ts";
