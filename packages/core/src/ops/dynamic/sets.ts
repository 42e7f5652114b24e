// Ops that keep some of their input, so that their shapes depend on its values.
import type { TensorInfo } from "../../table/index.ts";
import {
  bytesOf,
  bytesToByteString,
  type DType,
  decodeNumbers,
  ensure,
  type HostTensor,
  indices,
  isFloat,
  NUMBER_TYPES,
  normalizeAxis,
  type PartialShape,
  partCount,
  sizeOf,
  UNKNOWN,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import {
  ANY_TYPE,
  INDEX_TYPE_OR_INT32,
  INDEX_TYPE_OR_INT64,
  shapeOfRank,
  vectorLength,
} from "../movement/arguments.ts";
import { hostVector, takeSlices } from "./host-rows.ts";

export const Where = defineOp("Where", {
  inputs: { condition: "T" },
  outputs: { index: "int64" },
  attrs: { T: attr.type([...NUMBER_TYPES, "bool"], "bool") },
  shape: ({ condition }) => [UNKNOWN, condition.shape?.length ?? UNKNOWN],
  host({ condition }) {
    const { shape } = condition;
    const values = decodeNumbers(condition);
    const parts = partCount(condition.dtype);
    const found = new Int32Array(sizeOf(shape));
    let count = 0;
    for (let flat = 0; flat < found.length; flat++) {
      // Counting without a branch is several times faster on a mask with no pattern.
      found[count] = flat;
      count += Number(values[flat * parts] !== 0) | Number(values[flat * parts + parts - 1] !== 0);
    }
    const data = new BigInt64Array(count * shape.length);
    // Writing only the low words avoids making a bigint for each coordinate.
    const words = new Int32Array(data.buffer);
    const extents = Int32Array.from(shape);
    const rank = extents.length;
    const point = new Int32Array(rank);
    for (let row = 0, previous = 0; row < count && rank > 0; previous = found[row++]) {
      // Stepping on from the last point divides only where a line ends.
      point[rank - 1] += found[row] - previous;
      for (let axis = rank - 1; axis > 0 && point[axis] >= extents[axis]; axis--) {
        point[axis - 1] += point[axis] / extents[axis];
        point[axis] %= extents[axis];
      }
      for (let axis = 0; axis < rank; axis++) words[2 * (row * rank + axis)] = point[axis];
    }
    return { dtype: "int64", shape: [count, shape.length], data };
  },
  gradient: null,
});

/** For each slice along `axis`, a key that only equal slices share. One that holds NaN equals nothing, and gets NaN. */
function sliceKeys(x: HostTensor, axis: number): ArrayLike<unknown> {
  const values: ArrayLike<unknown> = isFloat(x.dtype) ? decodeNumbers(x) : x.data;
  const length = x.shape[axis];
  if (values.length === length) return values;
  const width = sizeOf(x.shape.slice(axis + 1)) * partCount(x.dtype);
  const numbers = isFloat(x.dtype) || x.dtype.startsWith("complex") ? (values as Float64Array) : undefined;
  const size = values.length / length;
  return indices(length).map((position) => {
    // Adding zero makes -0 the same bytes as 0.
    const slice = numbers ? new Float64Array(size) : x.data.slice(0, size);
    for (let start = position * width, end = 0; end < size; start += length * width) {
      for (let at = start; at < start + width; at++) slice[end++] = (numbers ? numbers[at] + 0 : values[at]) as never;
    }
    if (Array.isArray(slice)) return JSON.stringify(slice);
    return numbers && (slice as Float64Array).includes(Number.NaN) ? Number.NaN : bytesToByteString(bytesOf(slice));
  });
}

function unique(x: HostTensor, axes: HostTensor | undefined, indexType: DType): HostTensor[] {
  const axis = normalizeAxis(Number(axes?.data[0] ?? 0), x.shape.length);
  const keys = sliceKeys(x, axis);
  const groups = new Map<unknown, number>();
  const memberships = new Int32Array(keys.length);
  const firsts: number[] = [];
  const counts: number[] = [];
  for (let position = 0; position < keys.length; position++) {
    const key = keys[position];
    let group = groups.get(key);
    if (group === undefined) {
      group = firsts.push(position) - 1;
      counts.push(0);
      if (!Number.isNaN(key)) groups.set(key, group);
    }
    counts[group]++;
    memberships[position] = group;
  }
  return [takeSlices(x, firsts, axis), hostVector(indexType, memberships), hostVector(indexType, counts)];
}

function uniqueShapes(x: TensorInfo, axis?: TensorInfo): PartialShape[] {
  const axisCount = axis ? vectorLength(axis, "axis") : 0;
  ensure(axisCount <= 1, () => `axis has ${axisCount} entries, but must have at most one`);
  if (axisCount === 0) return [[UNKNOWN], [vectorLength(x, "x")], [UNKNOWN]];
  if (x.shape === null || axis?.values === undefined) return [shapeOfRank(x.shape?.length), [UNKNOWN], [UNKNOWN]];
  const dimension = normalizeAxis(axis.values[0], x.shape.length);
  return [x.shape.with(dimension, UNKNOWN), [x.shape[dimension]], [UNKNOWN]];
}

const UNIQUE_OUTPUTS = { y: "T", idx: "out_idx" } as const;
const COUNTED_OUTPUTS = { ...UNIQUE_OUTPUTS, count: "out_idx" } as const;
const SET_ATTRS = { T: ANY_TYPE, out_idx: INDEX_TYPE_OR_INT32 };
const AXIS_ATTRS = { T: ANY_TYPE, Taxis: INDEX_TYPE_OR_INT64, out_idx: INDEX_TYPE_OR_INT32 };

export const Unique = defineOp("Unique", {
  inputs: { x: "T" },
  outputs: UNIQUE_OUTPUTS,
  attrs: SET_ATTRS,
  shape: ({ x }) => uniqueShapes(x).slice(0, 2),
  host: ({ x }, { out_idx }) => unique(x, undefined, out_idx).slice(0, 2),
  gradient: null,
});

export const UniqueWithCounts = defineOp("UniqueWithCounts", {
  inputs: { x: "T" },
  outputs: COUNTED_OUTPUTS,
  attrs: SET_ATTRS,
  shape: ({ x }) => uniqueShapes(x),
  host: ({ x }, { out_idx }) => unique(x, undefined, out_idx),
  gradient: null,
});

export const UniqueV2 = defineOp("UniqueV2", {
  inputs: { x: "T", axis: "Taxis" },
  outputs: UNIQUE_OUTPUTS,
  attrs: AXIS_ATTRS,
  sizedBy: ["axis"],
  shape: ({ x, axis }) => uniqueShapes(x, axis).slice(0, 2),
  host: ({ x, axis }, { out_idx }) => unique(x, axis, out_idx).slice(0, 2),
  gradient: null,
});

export const UniqueWithCountsV2 = defineOp("UniqueWithCountsV2", {
  inputs: { x: "T", axis: "Taxis" },
  outputs: COUNTED_OUTPUTS,
  attrs: AXIS_ATTRS,
  sizedBy: ["axis"],
  shape: ({ x, axis }) => uniqueShapes(x, axis),
  host: ({ x, axis }, { out_idx }) => unique(x, axis, out_idx),
  gradient: null,
});

export const ListDiff = defineOp("ListDiff", {
  inputs: { x: "T", y: "T" },
  outputs: { out: "T", idx: "out_idx" },
  attrs: SET_ATTRS,
  shape({ x, y }) {
    vectorLength(x, "x");
    vectorLength(y, "y");
    return [[UNKNOWN], [UNKNOWN]];
  },
  host({ x, y }, { out_idx }) {
    const removed = new Set(Array.from(sliceKeys(y, 0)));
    removed.delete(Number.NaN);
    const keys = sliceKeys(x, 0);
    const kept = indices(keys.length).filter((position) => !removed.has(keys[position]));
    return [takeSlices(x, kept), hostVector(out_idx, kept)];
  },
  gradient: null,
});
