// From a batch of Example messages to dense, sparse and ragged tensors, one key at a time.
import { allocate } from "../../ops/serving/allocation.ts";
import { longest, toSparse } from "../../ops/serving/sparse-rows.ts";
import { joinRows, quoted } from "../../ops/strings/elements.ts";
import {
  bytesToByteString,
  type DType,
  ensure,
  formatShape,
  type HostTensor,
  type PartialShape,
  type Shape,
  sameShape,
  sizeOf,
  UNKNOWN,
} from "../../tensor/index.ts";
import type { Feature } from "../protobuf/generated/example_pb.ts";

export type Values = (number | bigint | string)[];

const DTYPE_OF_KIND = { bytesList: "string", floatList: "float32", int64List: "int64" } as const;

/** A batch of messages, each a map from keys to `Item`. */
export class Batch<Item> {
  /** `[]` for a single message. */
  readonly shape: Shape;
  readonly #maps: Map<string, Item | undefined>[];
  readonly #names: readonly string[];

  /** Where a key is repeated the last one holds, so that joining messages merges them. */
  constructor(shape: Shape, entries: { key: Uint8Array; value?: Item }[][], names: readonly string[]) {
    this.shape = shape;
    this.#maps = entries.map((pairs) => new Map(pairs.map(({ key, value }) => [bytesToByteString(key), value])));
    this.#names = names;
  }

  /** `convert` of each message's item. `place` names that item in an error. */
  column<Result>(key: string, convert: (item: Item | undefined, place: () => string) => Result): Result[] {
    return this.#maps.map((map, row) =>
      convert(map.get(key), () => `${quoted(key)} of example ${row in this.#names ? quoted(this.#names[row]) : row}`),
    );
  }
}

/** `undefined` if the feature is missing, or is of no kind. */
export function valuesOf(feature: Feature | undefined, dtype: DType, place: () => string): Values | undefined {
  const kind = feature?.kind;
  if (kind?.case === undefined) return undefined;
  ensure(DTYPE_OF_KIND[kind.case] === dtype, () => `${place()} is ${DTYPE_OF_KIND[kind.case]}, but must be ${dtype}`);
  return kind.case === "bytesList" ? kind.value.value.map(bytesToByteString) : kind.value.value;
}

/** Each row, followed by `padding` up to the size of `rowShape`. */
export function padRows(
  dtype: DType,
  batchShape: Shape,
  rowShape: Shape,
  rows: readonly ArrayLike<Values[number]>[],
  padding?: Values[number],
): HostTensor {
  const result = allocate(dtype, [...batchShape, ...rowShape]);
  const width = sizeOf(rowShape);
  for (const [row, values] of rows.entries()) {
    const end = padding === undefined ? values.length : width;
    for (let column = 0; column < end; column++) result.data[row * width + column] = values[column] ?? padding;
  }
  return result;
}

/** A dense feature's shape. Only its first dimension may be unknown, which asks for padding. */
export function checkDenseShape(shape: PartialShape): Shape {
  ensure(
    shape !== null && !shape.includes(UNKNOWN, 1),
    () => `a dense shape is ${formatShape(shape)}, but must be known after its first dimension`,
  );
  return shape;
}

export function denseFeature(batch: Batch<Feature>, key: string, shape: Shape, fallback: HostTensor): HostTensor {
  const { dtype, data } = fallback;
  const complaint = (wanted: string) => () =>
    `the default of ${quoted(key)} has shape ${formatShape(fallback.shape)}, but must have ${wanted}`;
  const isPadded = shape[0] === UNKNOWN;
  if (isPadded) ensure(data.length === 1, complaint("one element, to pad with"));
  else ensure(data.length === 0 || sameShape(fallback.shape, shape), complaint(`${formatShape(shape)} or be empty`));

  const stride = sizeOf(shape.slice(isPadded ? 1 : 0));
  const rows = batch.column(key, (feature, place) => {
    const values = valuesOf(feature, dtype, place);
    if (values === undefined) {
      ensure(data.length > 0, () => `${place()} is missing, and has no default`);
      return isPadded ? [] : data;
    }
    ensure(
      values.length === stride || (isPadded && values.length % stride === 0),
      () => `${place()} has ${values.length} values, which do not fit the shape ${formatShape(shape)}`,
    );
    return values;
  });
  if (!isPadded) return padRows(dtype, batch.shape, shape, rows);
  return padRows(dtype, batch.shape, shape.with(0, longest(rows) / (stride || 1)), rows, data[0]);
}

function rowsOf(batch: Batch<Feature>, key: string, dtype: DType): Values[] {
  return batch.column(key, (feature, place) => valuesOf(feature, dtype, place) ?? []);
}

export function sparseFeature(batch: Batch<Feature>, key: string, dtype: DType): HostTensor[] {
  const rows = rowsOf(batch, key, dtype);
  const prefixes = rows.map((_, row) => batch.shape.map(() => row));
  return toSparse(dtype, batch.shape, prefixes, rows);
}

export function raggedFeature(batch: Batch<Feature>, key: string, dtype: DType, splitType: DType): HostTensor[] {
  const [values, splits] = joinRows(rowsOf(batch, key, dtype), dtype, splitType);
  // A single message has no rows to split.
  return [values, batch.shape.length === 0 ? allocate(splitType, [0]) : splits];
}

/** From the parts of each feature to the order of an op's outputs: every first part, then every second, and so on. */
export function byPart<Item>(features: readonly Item[][]): Item[] {
  return (features[0] ?? []).flatMap((_, part) => features.map((parts) => parts[part]));
}
