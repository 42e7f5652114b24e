// TensorFlow.js's core surface.
import "./chained.ts";

export * as browser from "./browser.ts";
export { buffer, TensorBuffer } from "./buffer.ts";
export * from "./environment.ts";
export * as fused from "./fused.ts";
export * as image from "./image.ts";
export * as linalg from "./linalg.ts";
export * as losses from "./losses.ts";
export * as math from "./metrics.ts";
export { upcastType } from "./operands.ts";
export * from "./ops.ts";
export * as util from "./plain-arrays.ts";
export * from "./profiling.ts";
export * as signal from "./signal.ts";
export * as sparse from "./sparse.ts";
export * as spectral from "./spectral.ts";
export * as string from "./strings.ts";
export { type NamedTensor, Optimizer, type VariableGradients } from "./training/optimizer.ts";
export * from "./training/rules.ts";
export { train } from "./training/train.ts";
export * from "./types.ts";
