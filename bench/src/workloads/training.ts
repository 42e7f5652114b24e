// Steps of Adam on a cross-entropy loss.
import type { TensorSpec } from "../arrays.ts";
import { bias, encoder, encoderParameters, filter, image, same, weights } from "./layers.ts";
import type { Program, Sizes } from "./program.ts";

const TRAINING = { trains: true, output: { shape: [] } };

/** Names each layer's weights `w0`, `w1`, ..., and gives it a bias `b0`, `b1`, ... */
function withBiases(layers: TensorSpec[]): Record<string, TensorSpec> {
  return Object.fromEntries(
    layers.flatMap((spec, i) => [
      [`w${i}`, spec],
      [`b${i}`, bias(spec.shape[spec.shape.length - 1])],
    ]),
  );
}

export function mlp({ extent }: Sizes): Program {
  const batch = extent(128, 2048);
  const widths = [extent(784), extent(512, 2048), extent(256, 2048), extent(10)];
  return {
    ...TRAINING,
    note: `${batch} of ${widths.join(">")}`,
    inputs: { x: { shape: [batch, widths[0]] }, y: { shape: [batch, widths[3]], oneHot: true } },
    parameters: withBiases(widths.slice(1).map((width, i) => weights(widths[i], width))),
    run(ops, { x, y }, { w0, b0, w1, b1, w2, b2 }) {
      const hidden = ops.dense(ops.dense(x, w0, b0, "relu"), w1, b1, "relu");
      return ops.crossEntropy(y, ops.dense(hidden, w2, b2, "linear"));
    },
  };
}

export function cnn({ extent }: Sizes): Program {
  const [batch, side] = [extent(16, 256), extent(28, 32)];
  const [first, second, hidden, classes] = [extent(16, 64), extent(32, 128), extent(64, 256), extent(10)];
  const [outer, inner] = [side, side >> 1].map((size) => same([size, size], 3, 1, "relu"));
  const features = (side >> 2) ** 2 * second;
  return {
    ...TRAINING,
    note: `${batch}x${side}x${side}x3>${first}>${second}`,
    inputs: { x: image(batch, side, side, 3), y: { shape: [batch, classes], oneHot: true } },
    parameters: withBiases([
      filter(3, 3, first),
      filter(3, first, second),
      weights(features, hidden, 0.5),
      weights(hidden, classes),
    ]),
    run(ops, { x, y }, { w0, b0, w1, b1, w2, b2, w3, b3 }) {
      x = ops.maxPool(ops.conv(x, w0, b0, outer));
      x = ops.maxPool(ops.conv(x, w1, b1, inner));
      return ops.crossEntropy(y, ops.dense(ops.dense(ops.flatten(x), w2, b2, "relu"), w3, b3, "linear"));
    },
  };
}

export function transformer({ extent, fixed }: Sizes): Program {
  const shape = { batch: fixed(4, 16), length: extent(32, 256), heads: fixed(4, 8), depth: extent(32, 64) };
  const width = shape.heads * shape.depth;
  const [inner, vocabulary, layers] = [extent(4 * width), extent(128, 1024), fixed(2, 4)];
  // Tokens are one-hot, because TensorFlow.js's Wasm backend has no gradient for gather.
  const tokens = { shape: [shape.batch * shape.length, vocabulary], oneHot: true };
  const parameters = { embed: { shape: [vocabulary, width] }, w: weights(width, vocabulary), b: bias(vocabulary) };
  for (let i = 0; i < layers; i++) Object.assign(parameters, encoderParameters(i, width, inner));
  return {
    ...TRAINING,
    note: `${layers} layers, ${shape.batch}x${shape.length}x${width}`,
    inputs: { x: tokens, y: tokens },
    parameters,
    run(ops, { x, y }, values) {
      x = ops.matMul(x, values.embed);
      for (let i = 0; i < layers; i++) x = encoder(ops, x, values, i, shape);
      return ops.crossEntropy(y, ops.dense(x, values.w, values.b, "linear"));
    },
  };
}
