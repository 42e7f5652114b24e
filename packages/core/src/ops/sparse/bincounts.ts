import { concatenate, fill, generate, type LazyTensor } from "../../ir/index.ts";
import type { TensorInfo, ValueCheck } from "../../table/index.ts";
import { ensure, INDEX_TYPES, mergeShapes, partialSizeOf, type Shape } from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { indexCheck, scatterSlices } from "../indexing/addressing.ts";
import { INDEX_TYPE, shapeValue, sizeValue, vectorLength } from "../movement/arguments.ts";
import { narrow } from "../movement/views.ts";
import { rowCount, rowOf, sparseShape, splitsCheck } from "./layout.ts";

const BINCOUNT_ATTRS = {
  Tidx: INDEX_TYPE,
  T: attr.type([...INDEX_TYPES, "float32", "float64"]),
  binary_output: attr.bool(false),
};

type Counted<Item> = Readonly<Record<"values" | "weights", Item>>;

function binCount({ values, weights, size }: Counted<TensorInfo> & { size: TensorInfo }): number {
  vectorLength(values, "values");
  if (partialSizeOf(weights.shape) > 0) mergeShapes(weights.shape, values.shape, "weights and values");
  return sizeValue(size, "size");
}

/** `rows` is a column with the row of each value. Empty weights stand for ones; values past the last bin are dropped. */
function countByRow(rows: LazyTensor, { values, weights }: Counted<LazyTensor>, isBinary: boolean, shape: Shape) {
  const bins = values.reshape([values.size, 1]);
  const addresses = shape.length === 1 ? bins : concatenate([rows.cast(bins.dtype), bins], 1);
  const amounts = isBinary || weights.size === 0 ? fill([], "int32", 1) : weights;
  return scatterSlices(fill(shape, amounts.dtype, 0), addresses, amounts, isBinary ? "max" : "sum").cast(weights.dtype);
}

function signCheck(values: LazyTensor): ValueCheck {
  return {
    extents: values.shape,
    test: (at) => ({ isValid: values.at(at).greaterEqual(0), culprit: values.at(at) }),
    message: "values holds {}, but must not be negative",
  };
}

export const SparseBincount = defineOp("SparseBincount", {
  inputs: { indices: "int64", values: "Tidx", dense_shape: "int64", size: "Tidx", weights: "T" },
  outputs: { output: "T" },
  attrs: BINCOUNT_ATTRS,
  constants: ["dense_shape", "size"],
  shape(inputs) {
    const bins = binCount(inputs);
    const [, rank] = sparseShape(inputs.indices, inputs.values, inputs.dense_shape);
    ensure(rank !== 0, () => "dense_shape is empty, but must have a dimension");
    const dense = shapeValue(inputs.dense_shape, "dense_shape");
    return dense && (rank === 1 ? [bins] : [dense[0], bins]);
  },
  lower: (inputs, { binary_output }, shape) =>
    countByRow(narrow(inputs.indices, 1, 0, 1), inputs, binary_output, shape),
  check: ({ indices, values, dense_shape }) => [
    signCheck(values),
    indexCheck(narrow(indices, 1, 0, 1), dense_shape[0]),
  ],
  gradient: null,
});

export const RaggedBincount = defineOp("RaggedBincount", {
  inputs: { splits: "int64", values: "Tidx", size: "Tidx", weights: "T" },
  outputs: { output: "T" },
  attrs: BINCOUNT_ATTRS,
  constants: ["size"],
  shape: (inputs) => [rowCount(inputs.splits, "splits"), binCount(inputs)],
  lower(inputs, { binary_output }, shape) {
    const rows = generate([inputs.values.size, 1], "int32", ([item]) => rowOf(inputs.splits, item));
    return countByRow(rows, inputs, binary_output, shape);
  },
  check: ({ splits, values }) => [signCheck(values), splitsCheck(splits, values.size, "splits")],
  gradient: null,
});
