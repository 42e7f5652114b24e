// TensorFlow.js's core surface.
import "./chained.ts";

export { buffer, TensorBuffer } from "./buffer.ts";
export * from "./environment.ts";
export * as fused from "./fused.ts";
export * as losses from "./losses.ts";
export { upcastType } from "./operands.ts";
export * from "./ops.ts";
export { type NamedTensor, Optimizer, type VariableGradients } from "./training/optimizer.ts";
export * from "./training/rules.ts";
export { train } from "./training/train.ts";
export * from "./types.ts";
