// The ops as methods: `x.add(1)` is `tf.add(x, 1)`.
import { shapeOf } from "../ops/emit.ts";
import { type Operand, Tensor, type Variable, variable } from "../runtime/index.ts";
import { type DType, stridesOf } from "../tensor/index.ts";
import { TensorBuffer } from "./buffer.ts";
import { resizeBilinear, resizeNearestNeighbor } from "./image.ts";
import { op } from "./operands.ts";
import * as ops from "./ops.ts";

// biome-ignore format: one name on each line would take three screens.
const NAMES = [
  "abs", "acos", "acosh", "add", "all", "any", "argMax", "argMin", "asin", "asinh", "atan", "atan2", "atanh", "avgPool",
  "batchNorm", "batchToSpaceND", "broadcastTo", "cast", "ceil", "clipByValue", "clone", "conv1d", "conv2d",
  "conv2dTranspose", "cos", "cosh", "cumprod", "cumsum", "depthToSpace", "depthwiseConv2d", "dilation2d", "div",
  "divNoNan", "dot", "elu", "equal", "erf", "euclideanNorm", "exp", "expandDims", "expm1", "floor", "floorDiv",
  "gather", "greater", "greaterEqual", "isFinite", "isInf", "isNaN", "leakyRelu", "less", "lessEqual",
  "localResponseNormalization", "log", "log1p", "logSigmoid", "logSoftmax", "logSumExp", "logicalAnd", "logicalNot",
  "logicalOr", "logicalXor", "matMul", "max", "maxPool", "maximum", "mean", "min", "minimum", "mirrorPad", "mod", "mul",
  "neg", "norm", "notEqual", "oneHot", "onesLike", "pad", "pool", "pow", "prelu", "prod", "reciprocal", "relu", "relu6",
  "reshape", "reverse", "round", "rsqrt", "selu", "separableConv2d", "sigmoid", "sign", "sin", "sinh", "slice",
  "softmax", "softplus", "spaceToBatchND", "split", "sqrt", "square", "squaredDifference", "squeeze", "step",
  "stridedSlice", "sub", "sum", "tan", "tanh", "tile", "topk", "transpose", "unique", "unsortedSegmentSum", "unstack",
  "zerosLike", "fft", "ifft", "rfft", "irfft",
] as const;

const reshapeTo = (x: Tensor, ...shape: number[]): Tensor => ops.reshape(x, shape);
const listOf = (others: Tensor | readonly Operand[]): readonly Operand[] =>
  others instanceof Tensor ? [others] : others;

/** Methods that differ from the op of their name, or that have none. */
const SPECIAL = {
  /** This tensor and `others`, joined along an axis. */
  concat: (x: Tensor, others: Tensor | readonly Operand[], axis?: number): Tensor =>
    ops.concat([x, ...listOf(others)], axis),
  /** This tensor and `others`, joined along a new axis. */
  stack: (x: Tensor, others: Tensor | readonly Operand[], axis?: number): Tensor =>
    ops.stack([x, ...listOf(others)], axis),
  /** This tensor where `condition` holds, and `otherwise` elsewhere. */
  where: (x: Tensor, condition: Operand, otherwise: Operand): Tensor => ops.where(condition, x, otherwise),
  /** The elements in the shape of `model`. */
  reshapeAs: op("reshapeAs", (x: Tensor, model: Tensor): Tensor => ops.reshape(x, shapeOf(model))),
  /** The elements as a vector. */
  flatten: (x: Tensor): Tensor => reshapeTo(x, -1),
  asScalar: (x: Tensor): Tensor => reshapeTo(x),
  as1D: (x: Tensor): Tensor => reshapeTo(x, -1),
  as2D: reshapeTo,
  as3D: reshapeTo,
  as4D: reshapeTo,
  as5D: reshapeTo,
  asType: ops.cast,
  resizeBilinear,
  resizeNearestNeighbor,
  toFloat: (x: Tensor): Tensor => ops.cast(x, "float32"),
  toInt: (x: Tensor): Tensor => ops.cast(x, "int32"),
  toBool: (x: Tensor): Tensor => ops.cast(x, "bool"),
  /** A variable that starts with these values. */
  variable: (x: Tensor, trainable?: boolean, name?: string, dtype?: DType): Variable =>
    variable(x, trainable, name, dtype),
  /** A mutable copy of the values. */
  async buffer(x: Tensor): Promise<TensorBuffer> {
    const values = await x.data();
    return new TensorBuffer<unknown>(x.shape, x.dtype, values);
  },
  /** `buffer()` for values that need no waiting. */
  bufferSync: (x: Tensor): TensorBuffer => new TensorBuffer<unknown>(x.shape, x.dtype, x.dataSync()),
};

type AsMethods<Functions> = {
  [Name in keyof Functions]: Functions[Name] extends (x: never, ...rest: infer Rest) => infer Result
    ? (...rest: Rest) => Result
    : never;
};

export interface ChainedMethods extends AsMethods<Pick<typeof ops, (typeof NAMES)[number]>>, AsMethods<typeof SPECIAL> {
  /** The strides of all dimensions but the last. */
  readonly strides: number[];
  readonly rankType: string;
}

declare global {
  interface EagerflowTensorMethods extends ChainedMethods {}
}

function addMethod(name: string, body: (x: Tensor, ...rest: never[]) => unknown): void {
  function value(this: Tensor, ...rest: never[]): unknown {
    return body(this, ...rest);
  }
  Object.defineProperty(Tensor.prototype, name, { value, writable: true, configurable: true });
}

const byName: Pick<typeof ops, (typeof NAMES)[number]> = ops;
for (const name of NAMES) addMethod(name, byName[name]);
for (const [name, body] of Object.entries(SPECIAL)) addMethod(name, body);

Object.defineProperties(Tensor.prototype, {
  strides: {
    get(this: Tensor) {
      return stridesOf(this.shape).slice(0, -1);
    },
  },
  rankType: {
    get(this: Tensor) {
      return this.rank < 5 ? String(this.rank) : "higher";
    },
  },
});
