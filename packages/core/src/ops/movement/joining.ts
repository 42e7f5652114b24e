// Joining, splitting and repeating tensors.
import { concatenate, generate, type LazyTensor } from "../../ir/index.ts";
import type { TensorInfo } from "../../table/index.ts";
import {
  ensure,
  indices,
  mergeDimensions,
  mergeShapes,
  normalizeAxis,
  type PartialShape,
  type Shape,
  UNKNOWN,
  unknownShape,
  withRankAtLeast,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import {
  cast,
  concat,
  invoke,
  invokeAll,
  mul,
  rankOf,
  reshape,
  shapeOf,
  sum,
  type Tensor,
  unbroadcast,
} from "../emit.ts";
import {
  ANY_TYPE,
  axisValue,
  checkBroadcast,
  divideDimension,
  INDEX_TYPE_OR_INT32,
  mapDimension,
  shapeOfRank,
  shapeValue,
  sumDimensions,
  vectorLength,
  withEntryPerDimension,
} from "./arguments.ts";
import { indexVector, pack, sizesAlong, unpack } from "./index-tensors.ts";
import { joinedShape } from "./joined-shape.ts";
import { narrow } from "./views.ts";

function concatShape(values: TensorInfo[], axis: TensorInfo, name: string): PartialShape {
  const rank = values.find(({ shape }) => shape !== null)?.shape?.length;
  const dimension = axisValue(axis, rank, name);
  if (rank === undefined || dimension === undefined) return shapeOfRank(rank);
  const shapes = values.map(({ shape }) => shape ?? unknownShape(rank));
  return joinedShape(shapes, dimension);
}

function concatGradient(dy: Tensor, values: Tensor[], axis: Tensor): Tensor[] {
  const size_splits = sizesAlong(values, axis);
  return invokeAll("SplitV", { value: dy, size_splits, axis: cast(axis, "int32"), num_split: values.length });
}

export const ConcatV2 = defineOp("ConcatV2", {
  inputs: { values: "N*T", axis: "Tidx" },
  outputs: { output: "T" },
  attrs: { N: attr.int(undefined, 2), T: ANY_TYPE, Tidx: INDEX_TYPE_OR_INT32 },
  constants: ["axis"],
  shape: ({ values, axis }) => concatShape(values, axis, "axis"),
  lower: ({ values, axis }, _, shape) => concatenate(values, normalizeAxis(axis[0], shape.length)),
  gradient: (dy, { inputs }) => ({ values: () => concatGradient(dy, inputs.values, inputs.axis) }),
  saves: ["axis"],
});

export const Concat = defineOp("Concat", {
  inputs: { concat_dim: "int32", values: "N*T" },
  outputs: { output: "T" },
  attrs: { N: attr.int(undefined, 2), T: ANY_TYPE },
  constants: ["concat_dim"],
  shape: ({ values, concat_dim }) => concatShape(values, concat_dim, "concat_dim"),
  lower: ({ values, concat_dim }, _, shape) => concatenate(values, normalizeAxis(concat_dim[0], shape.length)),
  gradient: (dy, { inputs }) => ({ values: () => concatGradient(dy, inputs.values, inputs.concat_dim) }),
  saves: ["concat_dim"],
});

/** The shapes of `count` pieces of `value`, whose sizes along `axis` follow from its size there. */
function splitShapes(value: TensorInfo, axis: TensorInfo, count: number, sizes: (total: number) => Shape) {
  const { shape } = value;
  const dimension = axisValue(axis, shape?.length);
  if (shape === null || dimension === undefined) return indices(count).map(() => shapeOfRank(shape?.length));
  return sizes(shape[dimension]).map((size) => shape.with(dimension, size));
}

function split(value: LazyTensor, axis: number, shapes: Shape[]): LazyTensor[] {
  const dimension = normalizeAxis(axis, value.rank);
  let end = 0;
  return shapes.map(({ [dimension]: length }) => {
    end += length;
    return narrow(value, dimension, end - length, length);
  });
}

function splitGradient(dy: Tensor[], axis: Tensor): Tensor {
  return dy.length === 1 ? dy[0] : concat(dy, axis);
}

export const Split = defineOp("Split", {
  inputs: { axis: "int32", value: "T" },
  outputs: { output: "num_split*T" },
  attrs: { num_split: attr.int(undefined, 1), T: ANY_TYPE },
  constants: ["axis"],
  shape: ({ axis, value }, { num_split }) =>
    splitShapes(value, axis, num_split, (total) =>
      new Array<number>(num_split).fill(divideDimension(total, num_split, "the size of value along axis")),
    ),
  lower: ({ axis, value }, _, shapes) => split(value, axis[0], shapes),
  gradient: (dy, { inputs }) => ({ value: () => splitGradient(dy, inputs.axis) }),
  saves: ["axis"],
});

/** `sizes` with its one `-1`, if any, replaced by what is left of `total`. */
function completeSizes(sizes: Shape, total: number): Shape {
  const given = sizes.filter((size) => size !== UNKNOWN);
  const rest = mapDimension(total, () => total - sumDimensions(given));
  const addsUp = total === UNKNOWN || (given.length === sizes.length ? rest === 0 : rest >= 0);
  ensure(
    addsUp && given.length >= sizes.length - 1 && given.every((size) => size >= 0),
    () => `size_splits is [${sizes}], but must add up to ${total}, with at most one -1 for the rest`,
  );
  return sizes.map((size) => (size === UNKNOWN ? rest : size));
}

export const SplitV = defineOp("SplitV", {
  inputs: { value: "T", size_splits: "Tlen", axis: "int32" },
  outputs: { output: "num_split*T" },
  attrs: { num_split: attr.int(undefined, 1), T: ANY_TYPE, Tlen: attr.type(["int8", "int32", "int64"], "int64") },
  constants: ["size_splits", "axis"],
  shape({ value, size_splits, axis }, { num_split }) {
    mergeDimensions(vectorLength(size_splits, "size_splits"), num_split, "the length of size_splits and num_split");
    const { values } = size_splits;
    return splitShapes(value, axis, num_split, (total) =>
      values ? completeSizes(values, total) : unknownShape(num_split),
    );
  },
  lower: ({ value, axis }, _, shapes) => split(value, axis[0], shapes),
  gradient: (dy, { inputs }) => ({ value: () => splitGradient(dy, inputs.axis) }),
  saves: ["axis"],
});

export const Pack = defineOp("Pack", {
  inputs: { values: "N*T" },
  outputs: { output: "T" },
  attrs: { N: attr.int(undefined, 1), T: ANY_TYPE, axis: attr.int(0) },
  shape({ values }, { axis }) {
    const shape = values.map((value) => value.shape).reduce((a, b) => mergeShapes(a, b, "all values"));
    return shape?.toSpliced(normalizeAxis(axis, shape.length + 1), 0, values.length) ?? null;
  },
  lower({ values }, { axis }, shape) {
    const dimension = normalizeAxis(axis, shape.length);
    const layers = values.map((value) => value.reshape(shape.with(dimension, 1)));
    return concatenate(layers, dimension);
  },
  gradient: (dy, { attrs }) => ({ values: () => unpack(dy, attrs.N, attrs.axis) }),
  saves: [],
});

export const Unpack = defineOp("Unpack", {
  inputs: { value: "T" },
  outputs: { output: "num*T" },
  attrs: { num: attr.int(undefined, 0), T: ANY_TYPE, axis: attr.int(0) },
  shape({ value: { shape } }, { num, axis }) {
    if (shape === null) return indices(num).map(() => null);
    const dimension = normalizeAxis(axis, shape.length);
    mergeDimensions(shape[dimension], num, "the size of value along axis and num");
    return indices(num).map(() => shape.toSpliced(dimension, 1));
  },
  lower({ value }, { axis, T }, shapes) {
    const dimension = normalizeAxis(axis, value.rank);
    return shapes.map((shape, layer) =>
      generate(shape, T, (at) => value.at([...at.slice(0, dimension), layer, ...at.slice(dimension)])),
    );
  },
  gradient: (dy, { attrs }) => ({ value: () => pack(dy, attrs.axis) }),
  saves: [],
});

export const Tile = defineOp("Tile", {
  inputs: { input: "T", multiples: "Tmultiples" },
  outputs: { output: "T" },
  attrs: { T: ANY_TYPE, Tmultiples: INDEX_TYPE_OR_INT32 },
  constants: ["multiples"],
  shape({ input, multiples }) {
    const shape = withEntryPerDimension(input, vectorLength(multiples, "multiples"), "multiples");
    const counts = shapeValue(multiples, "multiples");
    if (shape === null || counts === null || multiples.values === undefined) return shapeOfRank(shape?.length);
    return shape.map((size, axis) => mapDimension(size, () => size * counts[axis]));
  },
  lower({ input, multiples }, { T }, shape) {
    const copies = input.shape.flatMap((size, axis) => [multiples[axis], size]);
    return generate(copies, T, (at) => input.at(at.filter((_, axis) => axis % 2 === 1))).reshape(shape);
  },
  gradient: (dy, { inputs: { input, multiples } }) => ({
    input() {
      const copies = reshape(pack([cast(multiples, "int32"), shapeOf(input)], 1), indexVector([-1]));
      return sum(reshape(dy, copies), invoke("Range", { start: 0, limit: mul(rankOf(input), 2), delta: 2 }));
    },
  }),
  saves: ["multiples"],
});

export const BroadcastTo = defineOp("BroadcastTo", {
  inputs: { input: "T", shape: "Tidx" },
  outputs: { output: "T" },
  attrs: { T: ANY_TYPE, Tidx: INDEX_TYPE_OR_INT32 },
  constants: ["shape"],
  shape({ input: { shape: source }, shape }) {
    const target = shapeValue(shape, "shape");
    withRankAtLeast(target, source?.length ?? 0, "the result");
    checkBroadcast(source, target, "input");
    return target;
  },
  lower: ({ input }, _, shape) => input.broadcastTo(shape),
  gradient: (dy, { inputs }) => ({ input: () => unbroadcast(dy, inputs.input) }),
  saves: [],
});
