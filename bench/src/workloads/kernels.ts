// Workloads of one op, or of a run of cheap ones.
import type { TensorSpec } from "../arrays.ts";
import { bias, depthwiseFilter, filter, gamma, image, same, weights } from "./layers.ts";
import type { Program, Run, Sizes } from "./program.ts";

export function roundTrip(): Program {
  const vector = { shape: [16] };
  return {
    note: "1 op on 16",
    inputs: { x: vector },
    parameters: { a: vector },
    output: vector,
    run: (ops, { x }, { a }) => ops.add(x, a),
  };
}

export function smallOps({ extent }: Sizes): Program {
  const shape = [extent(16)];
  const rounds = extent(50, 50, 50);
  const times = 5;
  const part: Run = (ops, { x }, { a, b, c }) => {
    for (let i = 0; i < rounds; i++) x = ops.sub(ops.abs(ops.add(ops.mul(x, a), b)), c);
    return x;
  };
  return {
    note: `${4 * rounds * times} ops on ${shape}`,
    inputs: { x: { shape } },
    parameters: { a: { shape, scale: 0.002, offset: 1 }, b: { shape, scale: 0.01 }, c: { shape, scale: 0.01 } },
    output: { shape },
    run(ops, { x }, parameters) {
      for (let i = 0; i < times; i++) x = part(ops, { x }, parameters);
      return x;
    },
    // jax-js overflows its stack compiling the whole, so its user compiles a part and repeats it.
    part: { run: part, times },
  };
}

export function chain({ extent }: Sizes): Program {
  const vector = { shape: [extent(1 << 22, 3 << 23, 1 << 18)] };
  return {
    note: `12 ops on ${vector.shape}`,
    inputs: { x: vector },
    parameters: { y: vector },
    output: vector,
    run(ops, { x }, { y }) {
      const a = ops.mul(ops.relu(ops.add(ops.mul(x, y), 0.5)), 1.5);
      const b = ops.sqrt(ops.add(ops.abs(ops.sub(a, x)), 1));
      return ops.add(ops.mul(ops.sigmoid(ops.mul(b, y)), x), y);
    },
  };
}

/** A workload on one large matrix. The output's shape is made of the matrix's `keptAxes`. */
function onMatrix(keptAxes: number[], run: Run, parameters?: (columns: number) => Record<string, TensorSpec>) {
  return ({ extent }: Sizes): Program => {
    const shape = [extent(4096, 16384), extent(1024, 2048)];
    return {
      note: shape.join("x"),
      inputs: { x: { shape, scale: 3 } },
      parameters: parameters?.(shape[1]) ?? {},
      output: { shape: keptAxes.map((axis) => shape[axis]) },
      run,
    };
  };
}

export const sumRows = onMatrix([0], (ops, { x }) => ops.sum(x, 1));
export const sumColumns = onMatrix([1], (ops, { x }) => ops.sum(x, 0));
export const softmax = onMatrix([0, 1], (ops, { x }) => ops.softmax(x));
export const transpose = onMatrix([1, 0], (ops, { x }) => ops.transpose(x, [1, 0]));
export const layerNorm = onMatrix(
  [0, 1],
  (ops, { x }, { g, b }) => ops.layerNorm(x, g, b),
  (columns) => ({ g: gamma(columns), b: bias(columns) }),
);

function product(rows: number, inner: number, columns: number): Program {
  return {
    note: `${rows}x${inner}x${columns}`,
    inputs: { x: { shape: [rows, inner] } },
    parameters: { w: weights(inner, columns) },
    output: { shape: [rows, columns] },
    run: (ops, { x }, { w }) => ops.matMul(x, w),
  };
}

export const matMul = ({ extent }: Sizes): Program =>
  product(extent(1024, 4096), extent(1024, 4096), extent(1024, 4096));
export const matVec = ({ extent }: Sizes): Program => product(1, extent(4096, 8192), extent(4096, 8192));

export function conv3x3({ extent, fixed }: Sizes): Program {
  const [batch, height, width, from, to] = [fixed(1, 32), extent(56), extent(56), extent(64, 128), extent(64, 128)];
  const convolution = same([height, width], 3, 1, "relu");
  return {
    note: `${batch}x${height}x${width}x${from}>${to}`,
    inputs: { x: image(batch, height, width, from) },
    parameters: { w: filter(3, from, to), b: bias(to) },
    output: image(batch, height, width, to),
    run: (ops, { x }, { w, b }) => ops.conv(x, w, b, convolution),
  };
}

export function depthwise({ extent, fixed }: Sizes): Program {
  const shape = [fixed(1, 16), extent(112), extent(112), extent(96)];
  const [, height, width, channels] = shape;
  const convolution = same([height, width], 3, 1, "relu6", channels);
  return {
    note: shape.join("x"),
    inputs: { x: image(...shape) },
    parameters: { w: depthwiseFilter(channels), b: bias(channels) },
    output: image(...shape),
    run: (ops, { x }, { w, b }) => ops.conv(x, w, b, convolution),
  };
}
