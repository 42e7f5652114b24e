// Feature crosses: for each example, every way to take one value from each column.
import type { TensorInfo } from "../../table/index.ts";
import {
  bytesOf,
  bytesToByteString,
  type DType,
  decodeNumbers,
  ensure,
  type HostTensor,
  indices,
  mergeDimensions,
  mergeShapes,
  sizeOf,
  UNKNOWN,
  withRank,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { INDEX_TYPE, scalarValue } from "../movement/arguments.ts";
import { rowCount, sparseShape } from "../sparse/layout.ts";
import { joinRows, splitRows } from "../strings/elements.ts";
import { fingerprint64, sipHash, wrap } from "../strings/hash-functions.ts";
import { joinFingerprints } from "../strings/older-hashes.ts";
import { ensureAffordable } from "./allocation.ts";
import { toSparse } from "./sparse-rows.ts";

type Value = bigint | string;
/** The values of each example. */
type Column<Item = Value> = Item[][];

interface Columns<Item> {
  readonly indices: readonly Item[];
  readonly values: readonly Item[];
  readonly shapes: readonly Item[];
  readonly dense_inputs: readonly Item[];
}

const SEPARATOR = "_X_";
const GREATEST_INT64 = 2n ** 63n - 1n;

function crossShapes({ indices: positions, values, shapes, dense_inputs }: Columns<TensorInfo>): number[][] {
  mergeDimensions(positions.length, values.length, "the numbers of lists of indices and of values");
  for (const [at, each] of positions.entries()) {
    mergeDimensions(sparseShape(each, values[at], shapes[at])[1], 2, "the ranks of a sparse input and a matrix");
  }
  for (const { shape } of dense_inputs) withRank(shape, 2, "a dense input");
  return [[UNKNOWN, 2], [UNKNOWN], [2]];
}

function sparseColumn(positions: HostTensor, values: HostTensor, { data: [batch] }: HostTensor): Column {
  ensure(Number(batch) >= 0, () => `a sparse input has ${batch} rows`);
  ensureAffordable("string", [Number(batch)]);
  const column: Column = indices(Number(batch)).map(() => []);
  for (const [at, value] of values.data.entries()) {
    const row = Number(positions.data[2 * at]);
    ensure(row in column, () => `a sparse input has a value in row ${row}, but only ${batch} rows`);
    column[row].push(value as Value);
  }
  return column;
}

function denseColumn({ shape: [batch, width], data }: HostTensor): Column {
  return indices(batch).map((row) => [...data.slice(row * width, (row + 1) * width)] as Value[]);
}

function columnsOf({ indices: positions, values, shapes, dense_inputs }: Columns<HostTensor>): Column[] {
  const sparse = positions.map((each, at) => sparseColumn(each, values[at], shapes[at]));
  return [...sparse, ...dense_inputs.map(denseColumn)];
}

/** Each combination, folded with `join`. The last column varies fastest. */
function cross<Item>(columns: Column<Item>[], join: (first: Item, second: Item) => Item): Column<Item> {
  const [first = [], ...others] = columns;
  for (const { length } of others) mergeDimensions(first.length, length, "the batch sizes of the inputs");
  const counts = first.map((_, row) => sizeOf(columns.map((column) => column[row].length)));
  ensureAffordable("string", [counts.reduce((total, count) => total + count, 0)]);
  return first.map((start, row) =>
    others.reduce(
      (crossed, column) => crossed.flatMap((left) => column[row].map((right) => join(left, right))),
      counts[row] === 0 ? [] : start,
    ),
  );
}

function mapColumn<From, To>(column: Column<From>, convert: (value: From) => To): Column<To> {
  return column.map((values) => values.map((value) => convert(value)));
}

function crossTexts(columns: Column[], separator: string): Column {
  const texts = columns.map((column) => mapColumn(column, String));
  return cross(texts, (first, second) => first + separator + second);
}

function crossHashes(columns: Column<bigint>[], buckets: number | bigint): Column {
  return mapColumn(cross(columns, joinFingerprints), (hash) => hash % (buckets > 0 ? BigInt(buckets) : GREATEST_INT64));
}

const plainHash = (value: Value) => (typeof value === "string" ? fingerprint64(value) : wrap(value));

interface Hashing {
  readonly hashed_output: boolean;
  readonly num_buckets: number | bigint;
  readonly hash_key: number | bigint;
}

function crossAs(dtype: DType, columns: Column[], { hashed_output, num_buckets, hash_key }: Hashing): Column {
  ensure(
    hashed_output === (dtype === "int64"),
    () => `attr hashed_output is ${hashed_output}, but the output is ${dtype}`,
  );
  if (!hashed_output) return crossTexts(columns, SEPARATOR);
  const keys = (columns[0] ?? []).map(() => [wrap(BigInt(hash_key))]);
  return crossHashes([keys, ...columns.map((column) => mapColumn(column, plainHash))], num_buckets);
}

function sparseResult(dtype: DType, rows: Column): HostTensor[] {
  const prefixes = rows.map((_, row) => [row]);
  return toSparse(dtype, [rows.length], prefixes, rows);
}

const VALUE_TYPE = attr.type(["int64", "string"]);
const VALUE_TYPES = { ...attr.types(undefined, 0), allowed: VALUE_TYPE.allowed };
const HASHING = { hashed_output: attr.bool(), num_buckets: attr.int64(undefined, 0), hash_key: attr.int64() };
const COUNT = attr.int(undefined, 0);
const TYPES = { sparse_types: VALUE_TYPES, dense_types: VALUE_TYPES };
const INPUTS = {
  indices: "N*int64",
  values: "...sparse_types",
  shapes: "N*int64",
  dense_inputs: "...dense_types",
} as const;
const OUTPUTS = { output_indices: "int64", output_values: "out_type", output_shape: "int64" } as const;

export const SparseCross = defineOp("SparseCross", {
  inputs: INPUTS,
  outputs: OUTPUTS,
  attrs: { N: COUNT, ...HASHING, ...TYPES, out_type: VALUE_TYPE, internal_type: VALUE_TYPE },
  shape: crossShapes,
  host: (inputs, attrs) => sparseResult(attrs.out_type, crossAs(attrs.out_type, columnsOf(inputs), attrs)),
});

export const SparseCrossV2 = defineOp("SparseCrossV2", {
  inputs: { ...INPUTS, sep: "string" },
  outputs: { ...OUTPUTS, output_values: "string" },
  attrs: { N: COUNT, ...TYPES },
  shape(inputs) {
    scalarValue(inputs.sep, "sep");
    return crossShapes(inputs);
  },
  host: (inputs) => sparseResult("string", crossTexts(columnsOf(inputs), String(inputs.sep.data[0]))),
});

export const SparseCrossHashed = defineOp("SparseCrossHashed", {
  inputs: { ...INPUTS, num_buckets: "int64", strong_hash: "bool", salt: "int64" },
  outputs: { ...OUTPUTS, output_values: "int64" },
  attrs: { N: COUNT, ...TYPES },
  shape(inputs) {
    for (const name of ["num_buckets", "strong_hash"] as const) scalarValue(inputs[name], name);
    mergeShapes(inputs.salt.shape, [2], "salt and a pair of words");
    return crossShapes(inputs);
  },
  host(inputs) {
    const [isStrong, salt] = [inputs.strong_hash.data[0], Array.from(inputs.salt.data as BigInt64Array, wrap)];
    // TensorFlow hashes only the low four bytes of an integer, and takes a dense one as it is unless the hash is strong.
    const hash = (value: Value) => {
      const bytes = typeof value === "string" ? value : bytesToByteString(bytesOf(BigInt64Array.of(value))).slice(0, 4);
      return isStrong ? sipHash(bytes, salt) : fingerprint64(bytes);
    };
    const hashes = columnsOf(inputs).map((column, at) =>
      mapColumn(column, isStrong || at < inputs.values.length ? hash : plainHash),
    );
    return sparseResult("int64", crossHashes(hashes, inputs.num_buckets.data[0] as bigint));
  },
});

export const RaggedCross = defineOp("RaggedCross", {
  inputs: {
    ragged_values: "...ragged_values_types",
    ragged_row_splits: "...ragged_splits_types",
    sparse_indices: "Nsparse*int64",
    sparse_values: "...sparse_values_types",
    sparse_shape: "Nsparse*int64",
    dense_inputs: "...dense_types",
  },
  outputs: { output_values: "out_values_type", output_row_splits: "out_row_splits_type" },
  attrs: {
    Nsparse: COUNT,
    input_order: attr.string(),
    ...HASHING,
    ragged_values_types: VALUE_TYPES,
    ragged_splits_types: { ...VALUE_TYPES, allowed: INDEX_TYPE.allowed },
    sparse_values_types: VALUE_TYPES,
    dense_types: VALUE_TYPES,
    out_values_type: VALUE_TYPE,
    out_row_splits_type: INDEX_TYPE,
  },
  shape(
    { ragged_values, ragged_row_splits, sparse_indices, sparse_values, sparse_shape, dense_inputs },
    { input_order },
  ) {
    crossShapes({ indices: sparse_indices, values: sparse_values, shapes: sparse_shape, dense_inputs });
    mergeDimensions(ragged_values.length, ragged_row_splits.length, "the numbers of ragged values and row splits");
    for (const { shape } of ragged_values) withRank(shape, 1, "a ragged input's values");
    for (const splits of ragged_row_splits) rowCount(splits, "a ragged input's row splits");
    const letters =
      "D".repeat(dense_inputs.length) + "R".repeat(ragged_values.length) + "S".repeat(sparse_values.length);
    ensure(
      [...input_order].sort().join("") === letters,
      () => `attr input_order is "${input_order}", but must be an order of "${letters}"`,
    );
    return [[UNKNOWN], [UNKNOWN]];
  },
  host({ ragged_values, ragged_row_splits, sparse_indices, sparse_values, sparse_shape, dense_inputs }, attrs) {
    const waiting: Record<string, Column[]> = {
      D: dense_inputs.map(denseColumn),
      R: ragged_values.map(({ data }, at) =>
        splitRows([...data] as Value[], decodeNumbers(ragged_row_splits[at]), "ragged_row_splits"),
      ),
      S: sparse_indices.map((each, at) => sparseColumn(each, sparse_values[at], sparse_shape[at])),
    };
    const columns = [...attrs.input_order].flatMap((kind) => waiting[kind].splice(0, 1));
    return joinRows(crossAs(attrs.out_values_type, columns, attrs), attrs.out_values_type, attrs.out_row_splits_type);
  },
});
