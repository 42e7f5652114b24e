// The shapes around the main benchmark's, written in the API that eagerflow and TensorFlow.js share.
import type { Tensor, Tensor4D } from "@tensorflow/tfjs";
import { generate, sizeOf } from "../arrays.ts";
import type { Tf } from "../engines/tf-like.ts";

export interface Program {
  readonly shapes: readonly number[][];
  /** Zero where memory is the limit. */
  readonly multiplyAdds: number;
  run(tf: Tf, ...inputs: Tensor[]): Tensor | Tensor[];
}

export const inputsOf = (tf: Tf, { shapes }: Program): Tensor[] =>
  shapes.map((shape, position) => tf.tensor(generate({ shape }, `${position}`).values, shape));

function product(batch: number[], [rows, depth, columns]: number[], transposesA = false, transposesB = false): Program {
  const a = [...batch, ...(transposesA ? [depth, rows] : [rows, depth])];
  const b = [...batch, ...(transposesB ? [columns, depth] : [depth, columns])];
  const multiplyAdds = sizeOf([...batch, rows, depth, columns]);
  return { shapes: [a, b], multiplyAdds, run: (tf, x, y) => tf.matMul(x, y, transposesA, transposesB) };
}

function convolution(image: number[], filter: number[], stride = 1, dilation = 1, isDepthwise = false): Program {
  const multiplyAdds = (sizeOf(image.slice(0, 3)) / stride ** 2) * sizeOf(filter);
  const run: Program["run"] = (tf, x, w) =>
    (isDepthwise ? tf.depthwiseConv2d : tf.conv2d)(x as Tensor4D, w as Tensor4D, stride, "same", "NHWC", dilation);
  return { shapes: [image, filter], multiplyAdds, run };
}

/** Both gradients, and the forward pass that they need. */
function gradients({ shapes, multiplyAdds, run }: Program): Program {
  const loss =
    (tf: Tf) =>
    (...inputs: Tensor[]) =>
      tf.sum(tf.square(run(tf, ...inputs) as Tensor));
  return { shapes, multiplyAdds: 3 * multiplyAdds, run: (tf, ...inputs) => tf.grads(loss(tf))(inputs) };
}

const over = (shape: number[], run: (tf: Tf, x: Tensor) => Tensor): Program => ({
  shapes: [shape],
  multiplyAdds: 0,
  run,
});

function attention(heads: number, length: number, depth: number): Program {
  const shape = [heads, length, depth];
  const run: Program["run"] = (tf, query, key, value) =>
    tf.matMul(tf.softmax(tf.matMul(query, key, false, true)), value);
  return { shapes: [shape, shape, shape], multiplyAdds: 2 * heads * length ** 2 * depth, run };
}

function recurrence(batch: number, units: number, steps: number): Program {
  function run(tf: Tf, first: Tensor, weights: Tensor): Tensor {
    let state = first;
    for (let step = 0; step < steps; step++) state = tf.tanh(tf.matMul(state, weights));
    return state;
  }
  return {
    shapes: [
      [batch, units],
      [units, units],
    ],
    multiplyAdds: steps * batch * units ** 2,
    run,
  };
}

const CONVOLUTIONS: Record<string, Program> = {
  "3 channels, 3 x 3": convolution([4, 97, 97, 3], [3, 3, 3, 24]),
  "3 channels, 7 x 7, stride 2": convolution([1, 224, 224, 3], [7, 7, 3, 64], 2),
  "1 channel, 5 x 5": convolution([32, 28, 28, 1], [5, 5, 1, 20]),
  "to 3 channels": convolution([1, 97, 97, 32], [3, 3, 32, 3]),
  "stride 2": convolution([2, 58, 58, 60], [3, 3, 60, 100], 2),
  "dilation 2": convolution([1, 49, 49, 48], [3, 3, 48, 48], 1, 2),
  "4 groups": convolution([1, 41, 41, 96], [3, 3, 24, 96]),
  "32 groups": convolution([1, 41, 41, 128], [3, 3, 4, 128]),
  "small image, 500 channels": convolution([1, 7, 7, 500], [3, 3, 500, 500]),
  "depthwise 5 x 5": convolution([2, 29, 29, 120], [5, 5, 120, 1], 1, 1, true),
};

export const PROGRAMS: Record<string, Program> = {
  "2 rows": product([], [2, 1500, 1500]),
  "7 rows": product([], [7, 1500, 1500]),
  "1 row, transposed weights": product([], [1, 1500, 1500], false, true),
  "4 rows, transposed weights": product([], [4, 1500, 1500], false, true),
  "tall and thin": product([], [20_001, 33, 5]),
  "1 column": product([], [3001, 701, 1]),
  deep: product([], [17, 40_001, 19]),
  shallow: product([], [401, 3, 401]),
  "transposed left": product([], [301, 701, 299], true),
  "transposed right": product([], [301, 701, 299], false, true),
  "batch of 3 x 3": product([20_001], [3, 3, 3]),
  "batch of 17 x 17": product([601], [17, 17, 17]),
  ...Object.fromEntries(
    Object.entries(CONVOLUTIONS).flatMap(([name, program]) => [
      [`convolution, ${name}`, program],
      [`gradients, ${name}`, gradients(program)],
    ]),
  ),
  "softmax, rows of 3": over([60_001, 3], (tf, x) => tf.softmax(x)),
  "softmax, rows of 10": over([20_001, 10], (tf, x) => tf.softmax(x)),
  "sum, rows of 5": over([100_001, 5], (tf, x) => tf.sum(x, 1)),
  "sum, 3 columns": over([200_001, 3], (tf, x) => tf.sum(x, 0)),
  "mean, middle axis": over([61, 99, 101], (tf, x) => tf.mean(x, 1)),
  "maximum, outer and inner axes": over([61, 99, 101], (tf, x) => tf.max(x, [0, 2])),
  "permutation of rank 5": over([9, 11, 13, 15, 11], (tf, x) => tf.transpose(x, [3, 0, 4, 2, 1])),
  "channels to the front": over([1, 257, 257, 3], (tf, x) => tf.transpose(x, [0, 3, 1, 2])),
  "attention, length 2,001": attention(4, 2001, 64),
  "recurrence, batch of 4": recurrence(4, 300, 50),
};
