export * from "./custom-gradient.ts";
export * from "./forward.ts";
export * from "./recompute.ts";
export * from "./structure.ts";
export { GradientTape, type TapeOptions } from "./tape.ts";
