// Offsets reach these lowerings as data, so a slice that moves keeps its plan.
import { type Coordinate, generate, type LazyTensor, Scalar } from "../../ir/index.ts";
import { ensure, mergeDimensions, mergeShapes, type Shape, UNKNOWN } from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { add, cast, invoke, onesLike, shapeOf, type Tensor, unbroadcast, zerosShapedLike } from "../emit.ts";
import {
  ANY_TYPE,
  checkBroadcast,
  INDEX_TYPE,
  mapDimension,
  shapeOfRank,
  shapeValue,
  vectorLength,
  withEntryPerDimension,
} from "../movement/arguments.ts";
import { indexVector } from "../movement/index-tensors.ts";
import { box } from "../movement/views.ts";
import {
  boundOf,
  fittedStart,
  MASK_ATTRS,
  type Masks,
  type SliceBounds,
  type SlicedAxis,
  slicedAxes,
  sliceShape,
} from "./slice-spec.ts";

function boxSide(extent: number, start: number | undefined, length: number, axis: number): number {
  const room = start === undefined ? UNKNOWN : mapDimension(extent, () => extent - start);
  ensure(
    length >= -1 && (start === undefined || (start >= 0 && (extent === UNKNOWN || Math.max(length, 0) <= room))),
    () => `begin[${axis}] is ${start} and size[${axis}] is ${length}, but they must stay within [0, ${extent}]`,
  );
  return length === -1 ? room : length;
}

/** The bounds of the strided slice that takes `piece` from `begin`. */
function boxBounds(begin: Tensor, piece: Tensor): SliceBounds<Tensor> {
  const starts = begin.knownValues;
  const shape = piece.partialShape;
  if (starts === undefined || shape === null || shape.includes(UNKNOWN)) {
    return { begin, end: add(begin, shapeOf(piece, begin.dtype)), strides: onesLike(begin) };
  }
  const vector = (entry: (size: number, axis: number) => number) => indexVector(shape.map(entry), begin.dtype);
  return { begin, end: vector((size, axis) => starts[axis] + size), strides: vector(() => 1) };
}

export const Slice = defineOp("Slice", {
  inputs: { input: "T", begin: "Index", size: "Index" },
  outputs: { output: "T" },
  attrs: { T: ANY_TYPE, Index: INDEX_TYPE },
  sizedBy: ["begin", "size"],
  shape({ input, begin, size }) {
    const lengths = [vectorLength(begin, "begin"), vectorLength(size, "size")];
    const entries = mergeDimensions(lengths[0], lengths[1], "the lengths of begin and size");
    const shape = withEntryPerDimension(input, entries, "begin");
    if (shape === null || size.values === undefined) return shapeOfRank(shape?.length);
    return size.values.map((length, axis) => boxSide(shape[axis], begin.values?.[axis], length, axis));
  },
  lower({ input, begin }, _, shape) {
    const starts = shape.map((length, axis) => fittedStart(begin.at([axis]).toIndex(), length, 1, input.shape[axis]));
    return box(input, starts, shape);
  },
  gradient: (dy, { inputs: { input, begin } }) => ({
    input: () => invoke("StridedSliceGrad", { shape: shapeOf(input, begin.dtype), ...boxBounds(begin, dy), dy }),
  }),
  saves: ["begin"],
});

/** The arguments that repeat a call's slice in another op. */
function sameSlice({ begin, end, strides }: SliceBounds<Tensor>, attrs: Masks) {
  const masks = Object.keys(MASK_ATTRS).map((name) => [name, attrs[name as keyof Masks]]);
  const widen = (bound: Tensor) => (bound.dtype === "int16" ? cast(bound, "int32") : bound);
  return { ...Object.fromEntries(masks), begin: widen(begin), end: widen(end), strides: widen(strides) };
}

/** The first position and the step of a slice of shape `sliced` along `axis`. */
function runOf(axis: SlicedAxis, begin: LazyTensor, sliced: Shape): { start: Scalar; step: number } {
  const length = axis.dimension === undefined ? 1 : sliced[axis.dimension];
  const step = length > 1 ? (axis.stride ?? 1) : 1;
  return { start: fittedStart(boundOf(axis, "begin", begin), length, step, axis.size), step };
}

/** How many steps lead from `start` to `position`, and whether that is a whole number. */
function stepsTo(position: Scalar, start: Scalar, step: number): { steps: Scalar; isWhole: Scalar } {
  const distance = position.sub(start).mul(Math.sign(step));
  const length = Math.min(Math.abs(step), 2 ** 31 - 1);
  if (length === 1) return { steps: distance, isWhole: Scalar.of("bool", 1) };
  return { steps: distance.div(length), isWhole: distance.remainder(length).equal(0) };
}

export const StridedSlice = defineOp("StridedSlice", {
  inputs: { input: "T", begin: "Index", end: "Index", strides: "Index" },
  outputs: { output: "T" },
  attrs: { T: ANY_TYPE, Index: attr.type(["int16", "int32", "int64"]), ...MASK_ATTRS },
  constants: ["strides"],
  sizedBy: ["begin", "end"],
  shape: (inputs, masks) => sliceShape(inputs.input.shape, inputs, masks),
  lower({ input, begin, strides }, attrs, shape) {
    const { axes } = slicedAxes(input.shape, strides.length, strides, attrs);
    return generate(shape, attrs.T, (at) =>
      input.at(
        axes.map((axis) => {
          const { start, step } = runOf(axis, begin, shape);
          return axis.dimension === undefined ? start : start.add(at[axis.dimension].mul(step));
        }),
      ),
    );
  },
  gradient: (dy, { inputs, attrs }) => ({
    input() {
      const slice = sameSlice(inputs, attrs);
      return invoke("StridedSliceGrad", { shape: shapeOf(inputs.input, slice.begin.dtype), ...slice, dy });
    },
  }),
  saves: ["begin", "end", "strides"],
});

export const StridedSliceGrad = defineOp("StridedSliceGrad", {
  inputs: { shape: "Index", begin: "Index", end: "Index", strides: "Index", dy: "T" },
  outputs: { output: "T" },
  attrs: { T: ANY_TYPE, Index: INDEX_TYPE, ...MASK_ATTRS },
  constants: ["shape", "strides"],
  sizedBy: ["begin", "end"],
  shape(inputs, masks) {
    const shape = shapeValue(inputs.shape, "shape");
    mergeShapes(inputs.dy.shape, sliceShape(shape, inputs, masks), "dy and the slice");
    return shape;
  },
  lower({ begin, strides, dy }, attrs, shape) {
    const { axes } = slicedAxes(shape, strides.length, strides, attrs);
    return generate(shape, attrs.T, (at) => {
      const source: Coordinate[] = dy.shape.map(() => 0);
      let isTaken = Scalar.of("bool", 1);
      for (const [index, axis] of axes.entries()) {
        const { start, step } = runOf(axis, begin, dy.shape);
        const { steps, isWhole } = stepsTo(at[index], start, step);
        isTaken = isTaken.and(axis.dimension === undefined ? steps.within(1) : isWhole);
        if (axis.dimension !== undefined) source[axis.dimension] = steps;
      }
      return dy.at(source, isTaken);
    });
  },
  gradient: (upstream, { inputs, attrs }) => ({
    dy: () => invoke("StridedSlice", { input: upstream, ...sameSlice(inputs, attrs) }),
  }),
  saves: ["begin", "end", "strides"],
});

export const TensorStridedSliceUpdate = defineOp("TensorStridedSliceUpdate", {
  inputs: { input: "T", begin: "Index", end: "Index", strides: "Index", value: "T" },
  outputs: { output: "T" },
  attrs: { T: ANY_TYPE, Index: INDEX_TYPE, ...MASK_ATTRS },
  constants: ["strides"],
  sizedBy: ["begin", "end"],
  shape(inputs, masks) {
    checkBroadcast(inputs.value.shape, sliceShape(inputs.input.shape, inputs, masks), "value");
    return inputs.input.shape;
  },
  lower({ input, begin, end, strides, value }, attrs, shape) {
    const { axes, rank } = slicedAxes(shape, strides.length, strides, attrs);
    return generate(shape, attrs.T, (at) => {
      const source = new Array<Coordinate>(rank).fill(0);
      let isTaken = Scalar.of("bool", 1);
      for (const [index, axis] of axes.entries()) {
        const { stride = 1, dimension } = axis;
        const start = boundOf(axis, "begin", begin);
        // A broadcast value does not tell how long the slice is, so the end is read too.
        const stop = dimension === undefined ? start.add(1) : boundOf(axis, "end", end);
        const { steps, isWhole } = stepsTo(at[index], start, stride);
        const isBeforeStop = stride > 0 ? at[index].less(stop) : at[index].greater(stop);
        isTaken = isTaken.and(isWhole).and(steps.greaterEqual(0)).and(isBeforeStop);
        if (dimension !== undefined) source[dimension] = steps;
      }
      return isTaken.select(value.broadcastAt(source), input.at(at));
    });
  },
  gradient: (dy, { inputs, attrs }) => ({
    input() {
      const value = zerosShapedLike(inputs.value);
      return invoke("TensorStridedSliceUpdate", { input: dy, ...sameSlice(inputs, attrs), value });
    },
    value: () => unbroadcast(invoke("StridedSlice", { input: dy, ...sameSlice(inputs, attrs) }), inputs.value),
  }),
  saves: ["begin", "end", "strides"],
});
