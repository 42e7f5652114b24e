// Reducing chosen axes of a tensor: the part that reductions, softmax and normalisation share.
import { accumulatorOf, generate, type LazyTensor, type Reducer, reduce, Scalar } from "../../ir/index.ts";
import { type DType, indices, integerLimits, isInteger, type Shape } from "../../tensor/index.ts";

const FLOAT_IDENTITIES = { sum: 0, product: 1, max: -Infinity, min: Infinity };

/** What `reducer` gives for no elements. A narrow integer has its own limits, not its register's. */
export function neutralOf(reducer: Reducer, dtype: DType): Scalar {
  if (!isInteger(dtype) || reducer === "sum" || reducer === "product")
    return Scalar.of(dtype, FLOAT_IDENTITIES[reducer]);
  return Scalar.of(dtype, integerLimits(dtype)[reducer === "max" ? 0 : 1]);
}

const GREATEST_FINITE: Partial<Record<DType, number>> = {
  float16: 65504,
  bfloat16: 2 ** 128 - 2 ** 120,
  float32: 2 ** 128 - 2 ** 104,
  float64: Number.MAX_VALUE,
};

/** The same with the extreme finite floats for the infinities, which is where some of TensorFlow's kernels start. */
export function finiteNeutralOf(reducer: Reducer, dtype: DType): Scalar {
  const [greatest, identity] = [GREATEST_FINITE[dtype], FLOAT_IDENTITIES[reducer]];
  if (greatest === undefined || Number.isFinite(identity)) return neutralOf(reducer, dtype);
  return Scalar.of(dtype, Math.sign(identity) * greatest);
}

export function reducedShape(shape: Shape, axes: readonly number[], keepsRank: boolean): Shape {
  return keepsRank
    ? shape.map((extent, axis) => (axes.includes(axis) ? 1 : extent))
    : shape.filter((_, axis) => !axes.includes(axis));
}

/** Reduces the ascending `axes` of `input`. The result stays in the accumulator's dtype. */
export function reduceAxes(
  reducer: Reducer,
  input: LazyTensor,
  axes: readonly number[],
  keepsRank = false,
): LazyTensor {
  const extents = axes.map((axis) => input.shape[axis]);
  const surviving = reducedShape(indices(input.rank), keepsRank ? [] : axes, false);
  return generate(reducedShape(input.shape, axes, keepsRank), accumulatorOf(input.dtype), (at) => {
    if (extents.includes(0) && isInteger(input.dtype)) return neutralOf(reducer, input.dtype);
    return reduce(reducer, extents, (along) =>
      input.at(input.shape.map((_, axis) => along[axes.indexOf(axis)] ?? at[surviving.indexOf(axis)])),
    );
  });
}
