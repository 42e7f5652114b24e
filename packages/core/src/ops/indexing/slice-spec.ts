// NumPy's slicing as TensorFlow encodes it: an entry of `begin`, `end` and `strides`, and a bit of each mask, for each
// item between the brackets.
import { type LazyTensor, Scalar } from "../../ir/index.ts";
import type { TensorInfo } from "../../table/index.ts";
import {
  ensure,
  formatShape,
  indices,
  mergeDimensions,
  type PartialShape,
  type Shape,
  UNKNOWN,
} from "../../tensor/index.ts";
import { attr } from "../define.ts";
import { vectorLength } from "../movement/arguments.ts";

export const MASK_ATTRS = {
  begin_mask: attr.int(0),
  end_mask: attr.int(0),
  ellipsis_mask: attr.int(0),
  new_axis_mask: attr.int(0),
  shrink_axis_mask: attr.int(0),
};

export type Masks = Readonly<Record<keyof typeof MASK_ATTRS, number>>;

/** What a slice does to one dimension of its input. */
export interface SlicedAxis {
  readonly size: number;
  /** Unknown only while shapes are inferred. */
  readonly stride: number | undefined;
  /** The entries that bound it; an open end has none. */
  readonly beginEntry?: number;
  readonly endEntry?: number;
  /** Its dimension in the slice; a single index has none. */
  readonly dimension?: number;
}

/** The slice's rank, and its effect on each dimension of `shape`. The slice's other dimensions are new, of size 1. */
export function slicedAxes(shape: Shape, entries: number, strides: Shape | undefined, masks: Masks) {
  const has = (mask: keyof Masks, entry: number) => ((masks[mask] >> entry) & 1) === 1;
  const indexed = indices(entries).filter((entry) => !has("ellipsis_mask", entry) && !has("new_axis_mask", entry));
  ensure(
    indexed.length <= shape.length,
    () => `begin indexes ${indexed.length} dimensions, but the input has shape ${formatShape(shape)}`,
  );
  const axes: SlicedAxis[] = [];
  let rank = 0;
  const keep = (count: number) => {
    for (const size of shape.slice(axes.length, axes.length + count)) axes.push({ size, stride: 1, dimension: rank++ });
  };
  for (const entry of indices(entries)) {
    const size = shape[axes.length];
    const stride = strides?.[entry];
    if (has("ellipsis_mask", entry)) {
      keep(shape.length - indexed.length);
    } else if (has("new_axis_mask", entry)) {
      rank++;
    } else if (has("shrink_axis_mask", entry)) {
      ensure((stride ?? 1) > 0, () => `strides[${entry}] is ${stride}, but must be positive for a single index`);
      axes.push({ size, stride: 1, beginEntry: entry });
    } else {
      ensure(stride !== 0, () => `strides[${entry}] is 0, but must not be`);
      const beginEntry = has("begin_mask", entry) ? undefined : entry;
      const endEntry = has("end_mask", entry) ? undefined : entry;
      axes.push({ size, stride, beginEntry, endEntry, dimension: rank++ });
    }
  }
  keep(shape.length - axes.length);
  return { axes, rank };
}

/** Where open ends lie, in the order of travel. Given bounds are clamped between them. */
function openBounds({ size, stride = 1 }: SlicedAxis): [first: number, stop: number] {
  return stride > 0 ? [0, size] : [size - 1, -1];
}

function sliceLength(axis: SlicedAxis, begin: Shape | undefined, end: Shape | undefined): number {
  const { size, stride, beginEntry, endEntry } = axis;
  if (size === UNKNOWN || stride === undefined) return UNKNOWN;
  const open = openBounds(axis);
  const [first, stop] = [beginEntry, endEntry].map((entry, side) => {
    if (entry === undefined) return open[side];
    const given = [begin, end][side]?.[entry];
    if (given === undefined) return undefined;
    return Math.min(Math.max(given < 0 ? given + size : given, Math.min(...open)), Math.max(...open));
  });
  return first === undefined || stop === undefined ? UNKNOWN : Math.max(0, Math.ceil((stop - first) / stride));
}

export type SliceBounds<Item> = Readonly<Record<"begin" | "end" | "strides", Item>>;

export function sliceShape(shape: PartialShape, { begin, end, strides }: SliceBounds<TensorInfo>, masks: Masks) {
  const entries = [vectorLength(begin, "begin"), vectorLength(end, "end"), vectorLength(strides, "strides")].reduce(
    (a, b) => mergeDimensions(a, b, "the lengths of begin, end and strides"),
  );
  ensure(entries < 32, () => `begin has ${entries} entries, but must have fewer than 32`);
  const ellipses = masks.ellipsis_mask;
  ensure((ellipses & (ellipses - 1)) === 0, () => `attr ellipsis_mask is ${ellipses}, but may have only one bit set`);
  if (shape === null || entries === UNKNOWN) return null;
  const { axes, rank } = slicedAxes(shape, entries, strides.values, masks);
  const result = new Array<number>(rank).fill(1);
  for (const axis of axes) {
    const { size, dimension, beginEntry = 0 } = axis;
    if (dimension !== undefined) {
      result[dimension] = sliceLength(axis, begin.values, end.values);
    } else if (size !== UNKNOWN && begin.values) {
      const index = begin.values[beginEntry];
      ensure(
        index >= -size && index < size,
        () => `begin[${beginEntry}] is ${index}, but must be in [${-size}, ${size})`,
      );
    }
  }
  return result;
}

/** One end of the range along `axis`, read from `bounds` and counted from the front. */
export function boundOf(axis: SlicedAxis, side: "begin" | "end", bounds: LazyTensor): Scalar {
  const open = openBounds(axis);
  const entry = side === "begin" ? axis.beginEntry : axis.endEntry;
  if (entry === undefined) return Scalar.of("int32", open[side === "begin" ? 0 : 1]);
  const given = bounds.at([entry]).toIndex();
  return given
    .less(0)
    .select(given.add(axis.size), given)
    .clamp(Math.min(...open), Math.max(...open));
}

/**
 * `start` of a run of `length` positions, `stride` apart, that is known to fit in `size`. Saying so lets reads go
 * unguarded, and where only one start fits it is a constant.
 */
export function fittedStart(start: Scalar, length: number, stride: number, size: number): Scalar {
  const reach = (length - 1) * stride;
  const [low, high] = [Math.max(0, -reach), size - 1 - Math.max(0, reach)];
  return low === high ? Scalar.of("int32", low) : start.clamp(low, high);
}
