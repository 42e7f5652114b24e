// Reductions of the slices of `data` that share a segment id.
import {
  accumulatorOf,
  argument,
  exp,
  fill,
  generate,
  type LazyTensor,
  map,
  modulus,
  type Reducer,
  Scalar,
  scatter,
} from "../../ir/index.ts";
import {
  areCompatible,
  type DType,
  ensure,
  formatShape,
  INDEX_TYPES,
  isComplex,
  mergeDimensions,
  NUMBER_TYPES,
  REAL_TYPES,
  type Shape,
  storageTypeOf,
  UNKNOWN,
  withRank,
  withRankAtLeast,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import {
  add,
  cast,
  concat,
  conjugate,
  div,
  invoke,
  mul,
  onesLike,
  sum,
  type Tensor,
  where,
  zerosLike,
  zerosShapedLike,
} from "../emit.ts";
import { segmentCount, sizeValue } from "../movement/arguments.ts";
import { gather } from "../movement/index-tensors.ts";
import { finiteNeutralOf, neutralOf } from "./along-axes.ts";

/** A negative id drops its slice. The result stays in the accumulator's dtype. */
function reduceSegments(
  reducer: Reducer,
  data: LazyTensor,
  ids: LazyTensor,
  shape: Shape,
  startOf = neutralOf,
): LazyTensor {
  if (reducer === "product" && isComplex(data.dtype)) {
    // A scatter takes each part alone, so a complex product is made in polar form.
    const real = storageTypeOf(data.dtype);
    const moduli = reduceSegments("product", map(real, [data], modulus), ids, shape);
    const angles = reduceSegments("sum", map(real, [data], argument), ids, shape);
    return map(data.dtype, [moduli, angles], (length, angle) => exp(Scalar.complex(angle.like(0), angle)).mul(length));
  }
  const initial = generate(shape, accumulatorOf(data.dtype), () => startOf(reducer, data.dtype));
  return scatter(initial, reducer, ids.shape, shape.slice(1), (item, inSlice) => ({
    at: [ids.at(item), ...inSlice],
    value: data.at([...item, ...inSlice]),
  }));
}

/** One call of a segment reduction, for its gradient. */
interface Segments {
  readonly data: Tensor;
  readonly output: Tensor;
  /** Gives each slice of the data its segment's slice of `values`. */
  spread(values: Tensor): Tensor;
  /** Another reduction, such as "Sum", over the same segments. */
  combine(operation: string, values: Tensor): Tensor;
}

type Gradient = (dy: Tensor, segments: Segments) => Tensor;

const sumGradient: Gradient = (dy, { spread }) => spread(dy);

const meanGradient: Gradient = (dy, { data, spread, combine }) => {
  const ones = onesLike(cast(zerosShapedLike(data), accumulatorOf(dy.dtype)));
  return cast(div(cast(spread(dy), ones.dtype), spread(combine("Sum", ones))), dy.dtype);
};

/** Equal extremes share the gradient equally. */
const extremeGradient: Gradient = (dy, { data, output, spread, combine }) => {
  const isExtreme = invoke("Equal", { x: data, y: spread(output) });
  const ties = invoke("Maximum", { x: combine("Sum", cast(isExtreme, dy.dtype)), y: 1 });
  return where(isExtreme, spread(div(dy, ties)), 0);
};

/** Only an element with no other zero in its segment has a gradient: the product of the rest. */
const productGradient: Gradient = (dy, { data, spread, combine }) => {
  const isZero = invoke("Equal", { x: data, y: 0 });
  const [zeros, factors] = [cast(isZero, "int32"), where(isZero, 1, data)];
  const hasNoOtherZero = invoke("Equal", { x: spread(combine("Sum", zeros)), y: zeros });
  return where(hasNoOtherZero, mul(spread(dy), conjugate(div(spread(combine("Prod", factors)), factors))), 0);
};

function savedBy(gradient: Gradient): ("data" | "output")[] {
  if (gradient === extremeGradient) return ["data", "output"];
  return gradient === productGradient ? ["data"] : [];
}

/** `finish` is given each total and the size of its segment. */
function sortedSegments(
  name: string,
  types: readonly DType[],
  reducer: Reducer,
  gradient: Gradient,
  finish?: (total: Scalar, count: Scalar) => Scalar,
) {
  return defineOp(name, {
    inputs: { data: "T", segment_ids: "Tindices" },
    outputs: { output: "T" },
    attrs: { T: attr.type(types), Tindices: attr.type(INDEX_TYPES) },
    sizedBy: ["segment_ids"],
    shape: ({ data, segment_ids }) => {
      const [length] = withRank(segment_ids.shape, 1, "segment_ids");
      const shape = withRankAtLeast(data.shape, 1, "data");
      mergeDimensions(shape?.[0] ?? UNKNOWN, length, "the lengths of data and segment_ids");
      return shape?.with(0, segmentCount(segment_ids)) ?? null;
    },
    lower: ({ data, segment_ids }, { T }, shape) => {
      const totals = reduceSegments(reducer, data, segment_ids, shape);
      if (finish === undefined) return totals.cast(T);
      const counts = reduceSegments("sum", fill(segment_ids.shape, "int32", 1), segment_ids, [shape[0]]);
      return generate(shape, T, (at) => finish(totals.at(at), counts.at([at[0]])));
    },
    gradient: (dy, { inputs: { data, segment_ids }, output }) => ({
      data: () =>
        gradient(dy, {
          data,
          output,
          spread: (values) => gather(values, segment_ids),
          combine: (operation, values) => invoke(`Segment${operation}`, { data: values, segment_ids }),
        }),
    }),
    saves: ["segment_ids", ...savedBy(gradient)],
  });
}

const zeroIfEmpty = (total: Scalar, count: Scalar): Scalar => count.equal(0).select(0, total);
const divideByCount = (total: Scalar, count: Scalar): Scalar => total.div(count.max(1).convert(total.type));

export const SegmentSum = sortedSegments("SegmentSum", NUMBER_TYPES, "sum", sumGradient);
export const SegmentMean = sortedSegments("SegmentMean", NUMBER_TYPES, "sum", meanGradient, divideByCount);
export const SegmentProd = sortedSegments("SegmentProd", NUMBER_TYPES, "product", productGradient);
export const SegmentMax = sortedSegments("SegmentMax", REAL_TYPES, "max", extremeGradient, zeroIfEmpty);
export const SegmentMin = sortedSegments("SegmentMin", REAL_TYPES, "min", extremeGradient, zeroIfEmpty);

/** The rows of `values` that `ids` name, with zeros for negative ids. */
function gatherOrZero(values: Tensor, ids: Tensor): Tensor {
  const afterZeros = concat([zerosLike(sum(values, 0, true)), values], 0);
  return gather(afterZeros, add(invoke("Maximum", { x: cast(ids, "int32"), y: -1 }), 1));
}

function unsortedSegments(
  name: string,
  types: readonly DType[],
  reducer: Reducer,
  gradient: Gradient,
  idTypes = INDEX_TYPES,
) {
  return defineOp(name, {
    inputs: { data: "T", segment_ids: "Tindices", num_segments: "Tnumsegments" },
    outputs: { output: "T" },
    attrs: { T: attr.type(types), Tindices: attr.type(idTypes), Tnumsegments: attr.type(INDEX_TYPES, "int32") },
    constants: ["num_segments"],
    shape: ({ data: { shape }, segment_ids: { shape: ids }, num_segments }) => {
      const count = sizeValue(num_segments, "num_segments");
      if (shape === null || ids === null) return null;
      ensure(
        areCompatible(shape.slice(0, ids.length), ids),
        () => `data has shape ${formatShape(shape)}, but must start with the shape of segment_ids, ${formatShape(ids)}`,
      );
      return [count, ...shape.slice(ids.length)];
    },
    check: ({ segment_ids, num_segments: [count] }) => ({
      extents: segment_ids.shape,
      test: (at) => ({ isValid: segment_ids.at(at).toIndex().less(count), culprit: segment_ids.at(at) }),
      message: `segment_ids holds {}, but each must be less than ${count}`,
    }),
    lower: ({ data, segment_ids }, { T }, shape) =>
      reduceSegments(reducer, data, segment_ids, shape, finiteNeutralOf).cast(T),
    gradient: (dy, { inputs: { data, segment_ids, num_segments }, output }) => ({
      data: () =>
        gradient(dy, {
          data,
          output,
          spread: (values) => gatherOrZero(values, segment_ids),
          combine: (operation, values) =>
            invoke(`UnsortedSegment${operation}`, { data: values, segment_ids, num_segments }),
        }),
    }),
    saves: ["segment_ids", "num_segments", ...savedBy(gradient)],
  });
}

export const UnsortedSegmentSum = unsortedSegments("UnsortedSegmentSum", NUMBER_TYPES, "sum", sumGradient, [
  "int16",
  ...INDEX_TYPES,
]);
export const UnsortedSegmentProd = unsortedSegments("UnsortedSegmentProd", NUMBER_TYPES, "product", productGradient);
export const UnsortedSegmentMax = unsortedSegments("UnsortedSegmentMax", REAL_TYPES, "max", extremeGradient);
export const UnsortedSegmentMin = unsortedSegments("UnsortedSegmentMin", REAL_TYPES, "min", extremeGradient);
