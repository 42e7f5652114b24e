import { concatenate, generate, type LazyTensor, map } from "../../ir/index.ts";
import type { TensorInfo, ValueCheck } from "../../table/index.ts";
import {
  ensure,
  mergeShapes,
  normalizeAxis,
  type PartialShape,
  type Shape,
  sizeOf,
  stridesOf,
  UNKNOWN,
  withRankAtLeast,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import {
  add,
  cast,
  invoke,
  mul,
  range,
  rankOf,
  reshape,
  reshapeLike,
  shapeOf,
  type Tensor,
  transpose,
} from "../emit.ts";
import {
  ANY_TYPE,
  axisValue,
  INDEX_TYPE,
  INDEX_TYPE_OR_INT32,
  joinShapes,
  listLength,
  scalarValue,
  shapeOfRank,
  sizeValue,
  vectorLength,
} from "../movement/arguments.ts";
import { axisOf, indexVector, type Size, sizeBetween, sizeVector } from "../movement/index-tensors.ts";
import { addressAt, addressCheck, addressedShape, BAD_INDICES_POLICY, indexCheck } from "./addressing.ts";

const SHORT_INDEX_TYPE = attr.type(["int16", "int32", "int64"]);

function batchCount(batchDims: number, indicesRank: number): number {
  ensure(
    Math.abs(batchDims) <= indicesRank,
    () => `attr batch_dims is ${batchDims}, but must be in [${-indicesRank}, ${indicesRank}]`,
  );
  return batchDims < 0 ? batchDims + indicesRank : batchDims;
}

function gatherShape(params: TensorInfo, indices: TensorInfo, axis: number | undefined, batchDims = 0): PartialShape {
  const shape = withRankAtLeast(params.shape, 1 + (axis ?? 0), "params");
  if (shape === null || indices.shape === null) return null;
  const batch = batchCount(batchDims, indices.shape.length);
  if (axis === undefined) return shapeOfRank(shape.length - 1 + indices.shape.length - batch);
  ensure(batch <= axis, () => `attr batch_dims is ${batch}, but must not exceed axis, which is ${axis}`);
  return joinShapes(
    mergeShapes(shape.slice(0, batch), indices.shape.slice(0, batch), "the batch dimensions of params and indices"),
    shape.slice(batch, axis),
    indices.shape.slice(batch),
    shape.slice(axis + 1),
  );
}

function gather(params: LazyTensor, indices: LazyTensor, axis: number, batchDims: number, shape: Shape): LazyTensor {
  const batch = batchCount(batchDims, indices.rank);
  const picked = indices.rank - batch;
  return generate(shape, params.dtype, (at) => {
    const index = indices.at([...at.slice(0, batch), ...at.slice(axis, axis + picked)]);
    return params.at(at.toSpliced(axis, picked, index));
  });
}

/** As in TensorFlow, an index that selects nothing is never wrong. */
function gatherCheck(params: LazyTensor, indices: LazyTensor, axis: number, shape: Shape): ValueCheck | undefined {
  return shape.includes(0) ? undefined : indexCheck(indices, params.shape[axis]);
}

function widened(indices: Tensor): Tensor {
  return indices.dtype === "int16" ? cast(indices, "int32") : indices;
}

function gatherGradient(dy: Tensor, params: Tensor, indices: Tensor, axis: Size, batchDims: number): Tensor {
  const next = typeof axis === "number" ? axis + 1 : add(axis, 1);
  const length = sizeBetween(params, axis, next);
  if (axis === 0)
    return invoke("UnsortedSegmentSum", { data: dy, segment_ids: widened(indices), num_segments: length });
  // In general params is [batch, outer, length, inner], and each batch gets its own run of segments.
  const batchEnd = batchDims < 0 ? add(rankOf(indices), batchDims) : batchDims;
  const batch = sizeBetween(params, 0, batchEnd);
  const outer = sizeBetween(params, batchEnd, axis);
  const inner = sizeBetween(params, next);
  const picks = sizeBetween(indices, batchEnd);
  const swap = indexVector([0, 2, 1, 3]);
  const data = transpose(reshape(dy, sizeVector([batch, outer, picks, inner])), swap);
  const batches = reshape(sizeVector([batch]), indexVector([]));
  const firsts = reshape(mul(range(0, batches), length), sizeVector([batch, 1]));
  const segment_ids = add(reshape(cast(indices, "int32"), sizeVector([batch, picks])), firsts);
  const sums = invoke("UnsortedSegmentSum", { data, segment_ids, num_segments: mul(batches, length) });
  return reshapeLike(transpose(reshape(sums, sizeVector([batch, length, outer, inner])), swap), params);
}

export const GatherV2 = defineOp("GatherV2", {
  inputs: { params: "Tparams", indices: "Tindices", axis: "Taxis" },
  outputs: { output: "Tparams" },
  attrs: { batch_dims: attr.int(0), Tparams: ANY_TYPE, Tindices: SHORT_INDEX_TYPE, Taxis: INDEX_TYPE },
  constants: ["axis"],
  shape: ({ params, indices, axis }, { batch_dims }) =>
    gatherShape(params, indices, axisValue(axis, params.shape?.length), batch_dims),
  lower: ({ params, indices, axis }, { batch_dims }, shape) =>
    gather(params, indices, normalizeAxis(axis[0], params.rank), batch_dims, shape),
  check: ({ params, indices, axis }, _, shape) =>
    gatherCheck(params, indices, normalizeAxis(axis[0], params.rank), shape),
  gradient: (dy, { inputs: { params, indices, axis }, attrs }) => ({
    params() {
      const known = axis.knownValues?.[0] ?? UNKNOWN;
      return gatherGradient(dy, params, indices, known >= 0 ? known : axisOf(params, axis), attrs.batch_dims);
    },
  }),
  saves: ["indices", "axis"],
});

export const Gather = defineOp("Gather", {
  inputs: { params: "Tparams", indices: "Tindices" },
  outputs: { output: "Tparams" },
  attrs: { validate_indices: attr.bool(true), Tparams: ANY_TYPE, Tindices: INDEX_TYPE },
  shape: ({ params, indices }) => gatherShape(params, indices, 0),
  lower: ({ params, indices }, _, shape) => gather(params, indices, 0, 0, shape),
  check: ({ params, indices }, _, shape) => gatherCheck(params, indices, 0, shape),
  gradient: (dy, { inputs: { params, indices } }) => ({ params: () => gatherGradient(dy, params, indices, 0, 0) }),
  saves: ["indices"],
});

export const ResourceGather = defineOp("ResourceGather", {
  inputs: { resource: "resource", indices: "Tindices" },
  outputs: { output: "dtype" },
  attrs: { batch_dims: attr.int(0, 0), validate_indices: attr.bool(true), dtype: ANY_TYPE, Tindices: INDEX_TYPE },
  shape: ({ resource, indices }, { batch_dims }) => gatherShape(resource, indices, batch_dims, batch_dims),
  lower: ({ resource, indices }, { batch_dims }, shape) => gather(resource, indices, batch_dims, batch_dims, shape),
  check: ({ resource, indices }, { batch_dims }, shape) => gatherCheck(resource, indices, batch_dims, shape),
  gradient: (dy, { inputs: { resource, indices }, attrs: { batch_dims, dtype } }) => ({
    resource: () => gatherGradient(dy, invoke("ReadVariableOp", { resource, dtype }), indices, batch_dims, batch_dims),
  }),
  saves: ["resource", "indices"],
});

function gatherNd(params: LazyTensor, indices: LazyTensor, shape: Shape): LazyTensor {
  const outer = indices.rank - 1;
  return generate(shape, params.dtype, (at) =>
    params.at([...addressAt(indices, at.slice(0, outer)), ...at.slice(outer)]),
  );
}

function gatherNdGradient(dy: Tensor, params: Tensor, indices: Tensor, bad_indices_policy = ""): Tensor {
  const wide = widened(indices);
  return invoke("ScatterNd", { indices: wide, updates: dy, shape: shapeOf(params, wide.dtype), bad_indices_policy });
}

export const GatherNd = defineOp("GatherNd", {
  inputs: { params: "Tparams", indices: "Tindices" },
  outputs: { output: "Tparams" },
  attrs: { Tparams: ANY_TYPE, Tindices: SHORT_INDEX_TYPE, bad_indices_policy: BAD_INDICES_POLICY },
  shape: ({ params, indices }) => addressedShape(withRankAtLeast(params.shape, 1, "params"), indices),
  lower: ({ params, indices }, _, shape) => gatherNd(params, indices, shape),
  check: ({ params, indices }, { bad_indices_policy }) => addressCheck(indices, params.shape, bad_indices_policy),
  gradient: (dy, { inputs: { params, indices }, attrs }) => ({
    params: () => gatherNdGradient(dy, params, indices, attrs.bad_indices_policy),
  }),
  saves: ["indices"],
});

export const ResourceGatherNd = defineOp("ResourceGatherNd", {
  inputs: { resource: "resource", indices: "Tindices" },
  outputs: { output: "dtype" },
  attrs: { dtype: ANY_TYPE, Tindices: INDEX_TYPE },
  shape: ({ resource, indices }) => addressedShape(resource.shape, indices),
  lower: ({ resource, indices }, _, shape) => gatherNd(resource, indices, shape),
  check: ({ resource, indices }) => addressCheck(indices, resource.shape),
  gradient: (dy, { inputs: { resource, indices }, attrs: { dtype } }) => ({
    resource: () => gatherNdGradient(dy, invoke("ReadVariableOp", { resource, dtype }), indices),
  }),
  saves: ["resource", "indices"],
});

export const OneHot = defineOp("OneHot", {
  inputs: { indices: "TI", depth: "int32", on_value: "T", off_value: "T" },
  outputs: { output: "T" },
  attrs: { axis: attr.int(-1, -1), T: ANY_TYPE, TI: attr.type(["uint8", "int8", "int32", "int64"], "int64") },
  constants: ["depth"],
  shape({ indices: { shape }, depth, on_value, off_value }, { axis }) {
    scalarValue(on_value, "on_value");
    scalarValue(off_value, "off_value");
    const size = sizeValue(depth, "depth");
    return shape?.toSpliced(normalizeAxis(axis, shape.length + 1), 0, size) ?? null;
  },
  lower: ({ indices, on_value, off_value }, { axis, T }, shape) =>
    generate(shape, T, (at) => {
      const dimension = normalizeAxis(axis, shape.length);
      const hot = indices.at(at.toSpliced(dimension, 1)).toIndex();
      return hot.equal(at[dimension]).select(on_value.scalar, off_value.scalar);
    }),
  gradient: null,
});

export const UnravelIndex = defineOp("UnravelIndex", {
  inputs: { indices: "Tidx", dims: "Tidx" },
  outputs: { output: "Tidx" },
  attrs: { Tidx: INDEX_TYPE_OR_INT32 },
  constants: ["dims"],
  shape({ indices, dims }) {
    listLength(indices, "indices");
    ensure(dims.values?.every((size) => size > 0) ?? true, () => `dims is [${dims.values}], but must be positive`);
    return joinShapes([vectorLength(dims, "dims")], indices.shape);
  },
  lower({ indices, dims }, { Tidx }) {
    const row = indices.reshape([1, ...indices.shape]);
    const rows = stridesOf(dims).map((stride, axis) =>
      map(Tidx, [row], (flat) => flat.div(stride).remainder(dims[axis])),
    );
    return concatenate(rows, 0);
  },
  check: ({ indices, dims }) => ({
    extents: indices.shape,
    test(at) {
      const culprit = indices.at(at);
      return { isValid: culprit.greaterEqual(0).and(culprit.less(sizeOf(dims))), culprit };
    },
    message: `indices holds {}, but must be in [0, ${sizeOf(dims)})`,
  }),
  gradient: null,
});
