// Parameters, scaled so that activations stay near 1, and the layers that several workloads share.
import type { TensorSpec } from "../arrays.ts";
import type { Activation, AttentionShape, Convolution, Ops } from "./program.ts";

export const image = (...shape: number[]): TensorSpec => ({ shape, role: "image" });
export const bias = (size: number): TensorSpec => ({ shape: [size], scale: 0.1 });
export const gamma = (size: number): TensorSpec => ({ shape: [size], scale: 0.1, offset: 1 });

export function weights(rows: number, columns: number, gain = 1): TensorSpec {
  return { shape: [rows, columns], scale: gain * Math.sqrt(3 / rows) };
}

export function filter(window: number, from: number, to: number, gain = Math.SQRT2): TensorSpec {
  return { shape: [window, window, from, to], role: "filter", scale: gain * Math.sqrt(3 / (window * window * from)) };
}

export function depthwiseFilter(channels: number): TensorSpec {
  return { shape: [3, 3, channels, 1], role: "depthwise", scale: Math.sqrt(6 / 9) };
}

/** A convolution with TensorFlow's SAME padding, spelled out for engines that want numbers. */
export function same(size: number[], window: number, stride: number, activation: Activation, groups = 1): Convolution {
  const padding = size.map((extent): [number, number] => {
    const total = Math.max(0, (Math.ceil(extent / stride) - 1) * stride + window - extent);
    return [total >> 1, total - (total >> 1)];
  });
  return { window, stride, activation, groups, padding };
}

export function encoderParameters(layer: number, width: number, inner: number): Record<string, TensorSpec> {
  const parameters: Record<string, TensorSpec> = {};
  function add(name: string, factor: TensorSpec, outputs: number): void {
    parameters[`l${layer}${name}`] = factor;
    parameters[`l${layer}${name}B`] = bias(outputs);
  }
  add("up", weights(width, inner), inner);
  add("down", weights(inner, width), width);
  for (const name of ["q", "k", "v", "o"]) add(name, weights(width, width), width);
  for (const name of ["n1", "n2"]) add(name, gamma(width), width);
  return parameters;
}

/** A transformer's encoder layer. `x` is `[batch * length, heads * depth]`. */
export function encoder<T>(ops: Ops<T>, x: T, parameters: Record<string, T>, layer: number, shape: AttentionShape): T {
  const pair = (name: string): [T, T] => [parameters[`l${layer}${name}`], parameters[`l${layer}${name}B`]];
  const dense = (input: T, name: string) => ops.dense(input, ...pair(name), "linear");
  const attended = ops.attention(dense(x, "q"), dense(x, "k"), dense(x, "v"), shape);
  const mixed = ops.layerNorm(ops.add(x, dense(attended, "o")), ...pair("n1"));
  return ops.layerNorm(ops.add(mixed, dense(ops.gelu(dense(mixed, "up")), "down")), ...pair("n2"));
}
