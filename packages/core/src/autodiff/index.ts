export { isDifferentiable } from "./backpropagation.ts";
export * from "./custom-gradient.ts";
export { retain } from "./entries.ts";
export * from "./forward.ts";
export * from "./recompute.ts";
export * from "./structure.ts";
export * from "./tape.ts";
