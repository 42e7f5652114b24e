// TensorFlow.js's core surface.
import "./chained.ts";

/** Tensors from images, canvases and video, and onto a canvas. */
export * as browser from "./browser.ts";
export { buffer, TensorBuffer } from "./buffer.ts";
export * from "./debugging.ts";
export * from "./environment.ts";
/** Products and convolutions with a bias and an activation. Separate ops fuse just as well. */
export * as fused from "./fused.ts";
/** Resizing, cropping, warping, colour and boxes. */
export * as image from "./image.ts";
/** Linear algebra. `tf.raw` has the solvers and the other decompositions. */
export * as linalg from "./linalg.ts";
/** Loss functions, each with optional weights and a reduction. */
export * as losses from "./losses.ts";
/** Metrics. */
export * as math from "./metrics.ts";
export { upcastType } from "./operands.ts";
export * from "./ops.ts";
/** Helpers for plain arrays and numbers. */
export * as util from "./plain-arrays.ts";
export * from "./profiling.ts";
/** Windows, frames and the short-time Fourier transform. */
export * as signal from "./signal.ts";
/** Ops on sparse tensors, which are given as indices and values. */
export * as sparse from "./sparse.ts";
/** Fourier transforms along the last axis. */
export * as spectral from "./spectral.ts";
/** Splitting, hashing and rewriting strings. */
export * as string from "./strings.ts";
export { type NamedTensor, Optimizer, type VariableGradients } from "./training/optimizer.ts";
export * from "./training/rules.ts";
export { train } from "./training/train.ts";
export * from "./types.ts";
