// Sorting and searching along the last dimension.
import { argsort, generate, literal, map } from "../../ir/index.ts";
import type { TensorInfo } from "../../table/index.ts";
import {
  ensure,
  formatShape,
  mergeDimensions,
  type PartialShape,
  REAL_TYPES,
  UNKNOWN,
  withRank,
  withRankAtLeast,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { add, cast, div, elementCountOf, invoke, mul, range, reshape, reshapeLike, sum, type Tensor } from "../emit.ts";
import { INDEX_TYPE_OR_INT32, sizeValue } from "../movement/arguments.ts";
import { sizeBetween, sizeVector } from "../movement/index-tensors.ts";
import { bisect } from "./bisection.ts";
import { hostVector } from "./host-rows.ts";

const REAL_TYPE = attr.type(REAL_TYPES);
const RANK_TYPE = attr.type(["int16", "int32", "int64"], "int32");

function withColumnsAtLeast(input: TensorInfo, count: number, name: string): PartialShape {
  const shape = withRankAtLeast(input.shape, 1, "input");
  const columns = shape?.at(-1) ?? UNKNOWN;
  ensure(
    columns === UNKNOWN || columns >= count,
    () => `input has shape ${formatShape(shape)}, but ${name} needs a last dimension of at least ${count}`,
  );
  return shape;
}

export const TopKV2 = defineOp("TopKV2", {
  inputs: { input: "T", k: "Tk" },
  outputs: { values: "T", indices: "index_type" },
  attrs: { sorted: attr.bool(true), T: REAL_TYPE, Tk: RANK_TYPE, index_type: RANK_TYPE },
  constants: ["k"],
  shape({ input, k }, { index_type }) {
    const count = sizeValue(k, "k");
    const shape = withColumnsAtLeast(input, count, "k");
    ensure(
      index_type !== "int16" || (shape?.at(-1) ?? 0) <= 2 ** 15,
      () => `attr index_type is int16, which cannot index the shape ${formatShape(shape)}`,
    );
    const result = shape?.with(-1, count) ?? null;
    return [result, result];
  },
  lower({ input, k: [count] }, { T, index_type }, [shape]) {
    const order = argsort(input, "descending", count);
    return [generate(shape, T, (at) => input.at(at.with(-1, order.at(at)))), order.cast(index_type)];
  },
  gradient: ([dy], { inputs: { input }, output: [, indices] }) => ({
    input() {
      const rows = sizeBetween(input, 0, -1);
      const matrix = sizeVector([rows, sizeBetween(indices, -1)]);
      const firsts = reshape(mul(range(0, rows), sizeBetween(input, -1)), sizeVector([rows, 1]));
      const segment_ids = add(reshape(cast(indices, "int32"), matrix), firsts);
      const num_segments = elementCountOf(input);
      return reshapeLike(invoke("UnsortedSegmentSum", { data: reshape(dy, matrix), segment_ids, num_segments }), input);
    },
  }),
  saves: ["indices"],
});

export const NthElement = defineOp("NthElement", {
  inputs: { input: "T", n: "int32" },
  outputs: { values: "T" },
  attrs: { reverse: attr.bool(false), T: REAL_TYPE },
  constants: ["n"],
  shape: ({ input, n }) => withColumnsAtLeast(input, sizeValue(n, "n") + 1, "n")?.slice(0, -1) ?? null,
  lower({ input, n: [rank] }, { reverse, T }, shape) {
    const stored = input.stored();
    const order = argsort(stored, reverse ? "descending" : "ascending", rank + 1);
    return generate(shape, T, (at) => stored.at([...at, order.at([...at, rank])]));
  },
  gradient: (dy, { inputs: { input }, output }) => ({
    input() {
      const asColumn = (x: Tensor) => invoke("ExpandDims", { input: x, axis: -1 });
      const matches = cast(invoke("Equal", { x: input, y: asColumn(output) }), dy.dtype);
      return mul(div(matches, sum(matches, -1, true)), asColumn(dy));
    },
  }),
  saves: ["input", "values"],
});

function boundOp(name: string, isUpper: boolean) {
  return defineOp(name, {
    inputs: { sorted_inputs: "T", values: "T" },
    outputs: { output: "out_type" },
    attrs: { T: REAL_TYPE, out_type: INDEX_TYPE_OR_INT32 },
    shape({ sorted_inputs, values }) {
      const [sortedRows] = withRank(sorted_inputs.shape, 2, "sorted_inputs");
      const [rows, columns] = withRank(values.shape, 2, "values");
      return [mergeDimensions(sortedRows, rows, "the rows of sorted_inputs and values"), columns];
    },
    lower: ({ sorted_inputs, values }, { out_type }, shape) =>
      generate(shape, out_type, (at) =>
        bisect(sorted_inputs.shape[1], (index) => {
          const element = sorted_inputs.at([at[0], index]);
          return isUpper ? values.at(at).less(element).not() : element.less(values.at(at));
        }),
      ),
    gradient: null,
  });
}

export const LowerBound = boundOp("LowerBound", false);
export const UpperBound = boundOp("UpperBound", true);

export const Bucketize = defineOp("Bucketize", {
  inputs: { input: "T" },
  outputs: { output: "int32" },
  attrs: { T: attr.type(["int32", "int64", "float32", "float64"]), boundaries: attr.floats() },
  shape({ input }, { boundaries }) {
    ensure(
      boundaries.every((boundary, index) => index === 0 || boundaries[index - 1] <= boundary),
      () => `attr boundaries is [${boundaries}], but must be sorted`,
    );
    return input.shape;
  },
  lower({ input }, { T, boundaries }) {
    const type = T === "float64" ? T : "float32";
    const table = literal(hostVector(type, boundaries));
    return map("int32", [input], (x) =>
      bisect(table.size, (index) =>
        x
          .convert(type)
          .less(table.at([index]))
          .not(),
      ),
    );
  },
  gradient: null,
});
