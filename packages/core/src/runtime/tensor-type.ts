import {
  type DType,
  ensure,
  formatShape,
  MAX_ELEMENTS,
  MAX_RANK,
  type PartialShape,
  partCount,
  partialSizeOf,
  StatusError,
  UNKNOWN,
} from "../tensor/index.ts";
import { Trie } from "./trie.ts";

/** A dtype and shape. Equal ones are nearly always the same object, which caches rely on only for speed. */
export interface TensorType {
  readonly dtype: DType;
  /** Frozen, since users see it. */
  readonly shape: PartialShape;
  /** The number of elements; `UNKNOWN` unless the whole shape is known. */
  readonly size: number;
  /** Such as `Tensor float32 [2, 3]`. */
  readonly summary: string;
}

const types = new Trie<TensorType>(20_000);

export function tensorType(dtype: DType, shape: PartialShape): TensorType {
  const start = types.root.step(dtype);
  const node = shape === null ? start : start.stepThrough(shape);
  node.item ??= {
    dtype,
    size: checkedSize(dtype, shape),
    shape: shape && Object.freeze([...shape]),
    summary: `Tensor ${dtype} ${formatShape(shape)}`,
  };
  return node.item;
}

function checkedSize(dtype: DType, shape: PartialShape): number {
  if (shape === null) return UNKNOWN;
  ensure(shape.length <= MAX_RANK, () => `A tensor has at most ${MAX_RANK} dimensions, not ${shape.length}`);
  ensure(
    shape.every((size) => Number.isInteger(size) && size >= UNKNOWN),
    () => `The shape [${shape}] must hold whole numbers that are not negative`,
  );
  const size = shape.includes(UNKNOWN) ? UNKNOWN : partialSizeOf(shape);
  if (size * partCount(dtype) <= MAX_ELEMENTS) return size;
  const message = `A tensor of shape ${formatShape(shape)} is past the limit of ${MAX_ELEMENTS} values; split the work`;
  throw new StatusError("RESOURCE_EXHAUSTED", message);
}
