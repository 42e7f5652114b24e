// Whole networks, forward only.
import type { TensorSpec } from "../arrays.ts";
import { bias, depthwiseFilter, encoder, encoderParameters, filter, image, same, weights } from "./layers.ts";
import type { Activation, Convolution, Ops, Program, Sizes } from "./program.ts";

/** MobileNetV2's stages: expansion, channels, blocks, and the stride of the first block. */
const MOBILENET_STAGES = [
  [1, 16, 1, 1],
  [6, 24, 2, 2],
  [6, 32, 3, 2],
  [6, 64, 4, 2],
  [6, 96, 3, 1],
  [6, 160, 3, 2],
  [6, 320, 1, 1],
];

interface Layer {
  index: number;
  convolution: Convolution;
}

export function mobileNet({ extent, fixed }: Sizes): Program {
  const batch = fixed(1, 32);
  const inputSize = [extent(224), extent(224)];
  const classes = extent(1000);
  const parameters: Record<string, TensorSpec> = {};
  let size = inputSize;
  let channels = 3;
  let layerCount = 0;

  function layer(spec: TensorSpec, stride: number, activation: Activation): Layer {
    const index = layerCount++;
    const isDepthwise = spec.role === "depthwise";
    if (!isDepthwise) channels = spec.shape[3];
    const convolution = same(size, spec.shape[0], stride, activation, isDepthwise ? channels : 1);
    size = size.map((side) => Math.ceil(side / stride));
    parameters[`w${index}`] = spec;
    parameters[`b${index}`] = bias(channels);
    return { index, convolution };
  }

  const blocks = [{ layers: [layer(filter(3, channels, extent(32)), 2, "relu6")], isResidual: false }];
  for (const [expansion, nominalChannels, repeats, stride] of MOBILENET_STAGES) {
    const to = extent(nominalChannels);
    for (let i = 0; i < repeats; i++) {
      const isResidual = i > 0;
      const layers = expansion > 1 ? [layer(filter(1, channels, channels * expansion), 1, "relu6")] : [];
      layers.push(layer(depthwiseFilter(channels), isResidual ? 1 : stride, "relu6"));
      layers.push(layer(filter(1, channels, to, isResidual ? 0.5 : 1), 1, "linear"));
      blocks.push({ layers, isResidual });
    }
  }
  blocks.push({ layers: [layer(filter(1, channels, extent(1280)), 1, "relu6")], isResidual: false });

  return {
    note: `${batch}x${inputSize.join("x")}`,
    inputs: { x: image(batch, ...inputSize, 3) },
    parameters: { ...parameters, w: weights(channels, classes), b: bias(classes) },
    output: { shape: [batch, classes] },
    run(ops, { x }, values) {
      for (const { layers, isResidual } of blocks) {
        let y = x;
        for (const { index, convolution } of layers) {
          y = ops.conv(y, values[`w${index}`], values[`b${index}`], convolution);
        }
        x = isResidual ? ops.add(x, y) : y;
      }
      return ops.dense(ops.globalMean(x), values.w, values.b, "linear");
    },
  };
}

export function bertLayer({ extent, fixed }: Sizes): Program {
  const shape = { batch: fixed(1, 8), length: extent(128, 512), heads: fixed(6, 12), depth: extent(64) };
  const width = shape.heads * shape.depth;
  const tokens = { shape: [shape.batch * shape.length, width] };
  return {
    note: `${shape.batch}x${shape.length}x${width}`,
    inputs: { x: tokens },
    parameters: encoderParameters(0, width, extent(4 * width)),
    output: tokens,
    run: (ops, { x }, parameters) => encoder(ops, x, parameters, 0, shape),
  };
}

/** An LSTM from plain ops, with the projection of the inputs hoisted. The gates are in ONNX's order. */
function unrolledLstm<T>(ops: Ops<T>, x: T, { wx, wh, b, h0, c0 }: Record<string, T>, steps: number): T {
  let [hidden, cell] = [h0, c0];
  for (const projected of ops.split(ops.dense(x, wx, b, "linear"), steps, 0)) {
    const [input, output, forget, candidate] = ops.split(ops.add(projected, ops.matMul(hidden, wh)), 4, 1);
    cell = ops.add(ops.mul(ops.sigmoid(forget), cell), ops.mul(ops.sigmoid(input), ops.tanh(candidate)));
    hidden = ops.mul(ops.sigmoid(output), ops.tanh(cell));
  }
  return hidden;
}

export function lstm({ extent }: Sizes): Program {
  const shape = { steps: extent(64, 64, 64), features: extent(128, 512), units: extent(256, 1024) };
  const { steps, features, units } = shape;
  const gates = 4 * units;
  const state = { shape: [1, units], scale: 0.1 };
  return {
    note: `${steps} steps, ${features}>${units}`,
    inputs: { x: { shape: [steps, features] } },
    parameters: { wx: weights(features, gates), wh: weights(units, gates), b: bias(gates), h0: state, c0: state },
    output: state,
    run: (ops, { x }, parameters) => ops.lstm?.(x, parameters, shape) ?? unrolledLstm(ops, x, parameters, steps),
  };
}
