// A few calls from each family of ops, written once in the API that eagerflow and TensorFlow.js share.
import type { Tensor, Tensor1D, Tensor2D, Tensor3D, Tensor4D, Tensor5D } from "@tensorflow/tfjs";
import { generate, random } from "../arrays.ts";
import type { Tf } from "../engines/tf-like.ts";

/** Makes inputs with about `size` elements, and gives the call to time. */
export type Program = (tf: Tf, size: number) => () => Tensor | Tensor[];

function floats<Result extends Tensor>(tf: Tf, ...shape: number[]): Result {
  return tf.tensor(generate({ shape }, `${shape}`).values, shape) as Result;
}

function integers(tf: Tf, count: number, limit: number): Tensor1D {
  const next = random(`${count}/${limit}`);
  return tf.tensor1d(
    Int32Array.from({ length: count }, () => next() * limit),
    "int32",
  );
}

const ascending = (count: number, run: number) => Int32Array.from({ length: count }, (_, index) => index / run);
const side = (size: number, rank = 2) => Math.max(2, Math.round(size ** (1 / rank)));

/** A program of one input, whose shape follows from the size. */
function on<Input extends Tensor>(shapeOf: (size: number) => number[]) {
  return (call: (tf: Tf, x: Input) => Tensor | Tensor[]): Program =>
    (tf, size) => {
      const x = floats<Input>(tf, ...shapeOf(size));
      return () => call(tf, x);
    };
}

const onMatrix = on<Tensor2D>((size) => [side(size), side(size)]);
const onVector = on<Tensor1D>((size) => [size]);
const onImage = on<Tensor4D>((size) => [1, side(size / 8), side(size / 8), 8]);
const onVolume = on<Tensor5D>((size) => [1, side(size / 4, 3), side(size / 4, 3), side(size / 4, 3), 4]);

/** A program of a table with 16 columns, and one row number for each of its rows. */
function onRows(call: (tf: Tf, table: Tensor2D, rows: Tensor1D) => Tensor): Program {
  return (tf, size) => {
    const count = Math.ceil(size / 16);
    const [table, rows] = [floats<Tensor2D>(tf, count, 16), integers(tf, count, count)];
    return () => call(tf, table, rows);
  };
}

function filtered<Input extends Tensor, Filter extends Tensor>(
  input: ReturnType<typeof on<Input>>,
  shape: number[],
  call: (tf: Tf, x: Input, filter: Filter) => Tensor,
): Program {
  return (tf, size) => {
    const filter = floats<Filter>(tf, ...shape);
    return input((_, x) => call(tf, x, filter))(tf, size);
  };
}

function onText(call: (tf: Tf, text: Tensor1D) => Tensor): Program {
  return (tf, size) => {
    const lines = Array.from({ length: Math.ceil(size / 32) }, (_, index) => `line ${index} of some words`);
    const text = tf.tensor1d(lines, "string");
    return () => call(tf, text);
  };
}

export const PROGRAMS: Record<string, Program> = {
  "elementwise add": onMatrix((tf, x) => tf.add(x, x)),
  "elementwise sin": onMatrix((tf, x) => tf.sin(x)),
  "elementwise pow": onMatrix((tf, x) => tf.pow(tf.abs(x), x)),
  "special erf": onMatrix((tf, x) => tf.erf(x)),
  "compare where": onMatrix((tf, x) => tf.where(tf.greater(x, 0), x, tf.neg(x))),
  "compare less": onMatrix((tf, x) => tf.less(x, 0.5)),
  "reduce max": onMatrix((tf, x) => tf.max(x, 1)),
  "reduce argMax": onMatrix((tf, x) => tf.argMax(x, 1)),
  "reduce cumsum": onMatrix((tf, x) => tf.cumsum(x, 1)),
  "reduce segmentSum": onRows((tf, table, rows) =>
    tf.unsortedSegmentSum(table, tf.mod(rows, tf.scalar(8, "int32")) as Tensor1D, 8),
  ),
  "matmul 64 columns": filtered<Tensor2D, Tensor2D>(
    on((size) => [Math.ceil(size / 64), 64]),
    [64, 64],
    (tf, x, w) => tf.matMul(x, w),
  ),
  "conv conv2d": filtered<Tensor4D, Tensor4D>(onImage, [3, 3, 8, 8], (tf, x, filter) =>
    tf.conv2d(x, filter, 1, "same"),
  ),
  "conv conv3d": filtered<Tensor5D, Tensor5D>(onVolume, [2, 2, 2, 4, 4], (tf, x, filter) =>
    tf.conv3d(x, filter, 1, "same"),
  ),
  "conv dilation2d": filtered<Tensor4D, Tensor3D>(onImage, [3, 3, 8], (tf, x, filter) =>
    tf.dilation2d(x, filter, 1, "same"),
  ),
  "pool maxPool": onImage((tf, x) => tf.maxPool(x, 3, 2, "same")),
  "pool avgPool": onImage((tf, x) => tf.avgPool(x, 3, 2, "same")),
  "nn logSoftmax": onMatrix((tf, x) => tf.logSoftmax(x)),
  "nn localResponse": onImage((tf, x) => tf.localResponseNormalization(x, 2)),
  "movement concat": onMatrix((tf, x) => tf.concat([x, x], 1)),
  "movement mirrorPad": onMatrix((tf, x) =>
    tf.mirrorPad(
      x,
      [
        [1, 1],
        [1, 1],
      ],
      "reflect",
    ),
  ),
  "movement reverse": onMatrix((tf, x) => tf.reverse(x, 1)),
  "movement tile": onMatrix((tf, x) => tf.tile(x, [2, 2])),
  "indexing gather": onRows((tf, table, rows) => tf.gather(table, rows)),
  "indexing scatterND": onRows((tf, table, rows) => tf.scatterND(tf.expandDims(rows, 1), table, table.shape)),
  "indexing stridedSlice": onMatrix((tf, x) => tf.stridedSlice(x, [0, 1], x.shape, [2, 2])),
  "indexing oneHot": onRows((tf, _, rows) => tf.oneHot(rows, 16)),
  "dynamic topk": onMatrix((tf, x) => tf.topk(x, 5).values),
  "dynamic unique": onRows((tf, _, rows) => tf.unique(rows).indices),
  "image resizeBilinear": onImage((tf, x) => tf.image.resizeBilinear(x, [2 * x.shape[1] - 1, 2 * x.shape[2] - 1])),
  "image cropAndResize": onImage((tf, x) =>
    tf.image.cropAndResize(x, [[0.1, 0.1, 0.9, 0.8]], [0], [x.shape[1], x.shape[2]]),
  ),
  "spectral rfft": on<Tensor2D>((size) => [Math.ceil(size / 256), 256])((tf, x) => tf.real(tf.spectral.rfft(x))),
  "spectral fft of 251": on<Tensor2D>((size) => [Math.ceil(size / 2510), 251])((tf, x) =>
    tf.real(tf.spectral.fft(tf.complex(x, x))),
  ),
  "linalg bandPart": onMatrix((tf, x) => tf.linalg.bandPart(x, 2, 2)),
  "linalg qr of 8 by 8": on<Tensor3D>((size) => [Math.ceil(size / 6400), 8, 8])((tf, x) => tf.linalg.qr(x)),
  "random normal": onVector((tf, x) => tf.randomNormal(x.shape)),
  "random uniform": onVector((tf, x) => tf.randomUniform(x.shape)),
  "strings split": onText((tf, text) => tf.string.stringSplit(text, " ").indices),
  "strings hash": onText((tf, text) => tf.string.stringToHashBucketFast(text, 1000)),
  "sparse segmentSum": (tf, size) => {
    const segments = tf.tensor1d(ascending(Math.ceil(size / 16), 4), "int32");
    return onRows((_, table, rows) => tf.sparse.sparseSegmentSum(table, rows, segments))(tf, size);
  },
  "sparse toDense": (tf, size) => {
    const count = Math.ceil(size / 16);
    const [positions, values] = [tf.range(0, 16 * count, 16, "int32"), floats(tf, count)];
    return () => tf.sparseToDense(positions, values, [16 * count]);
  },
};
