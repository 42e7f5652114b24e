// Ops that newer ones have replaced, and that older models still hold. Each runs as its successor.
import { executeByKeyword, type Keywords } from "../../runtime/index.ts";
import type {
  Arguments,
  AttrDeclarations,
  Attrs,
  AttrValues,
  OpDefinition,
  OpEntry,
  TensorInfo,
} from "../../table/index.ts";
import { FLOAT_TYPES, REAL_TYPES } from "../../tensor/index.ts";
import { CheckNumerics } from "../compare/selection.ts";
import { attr, defineOp } from "../define.ts";
import { TopKV2 } from "../dynamic/ordering.ts";
import { NonMaxSuppressionV2 } from "../dynamic/suppression.ts";
import type { Tensor } from "../emit.ts";
import { MatrixDiagPartV3, MatrixDiagV3, MatrixSetDiagV3 } from "../indexing/diagonals.ts";
import { ANY_TYPE, INDEX_TYPE_OR_INT32 } from "../movement/arguments.ts";
import { BatchToSpaceND, SpaceToBatchND } from "../movement/blocks.ts";
import { InTopKV2 } from "../nn/softmax.ts";

type Entry<Inputs extends Arguments, Outputs extends Arguments, Declarations extends AttrDeclarations> = OpEntry<
  Inputs,
  Outputs,
  Declarations,
  never,
  Tensor
>;

function infoOf(value: unknown): Omit<TensorInfo, "dtype"> {
  return Array.isArray(value) ? { shape: [value.length], values: value } : { shape: [], values: [Number(value)] };
}

/** `rest` gives the successor's other arguments: attrs, and inputs as plain numbers. */
function olderForm<
  const Inputs extends Arguments,
  const Outputs extends Arguments,
  const Declarations extends AttrDeclarations,
>(
  name: string,
  successor: OpDefinition,
  signature: Pick<Entry<Inputs, Outputs, Declarations>, "inputs" | "outputs" | "attrs">,
  rest: (attrs: AttrValues<Declarations>) => Keywords,
) {
  const defaults = Object.fromEntries(Object.entries(successor.attrs).map(([key, { default: value }]) => [key, value]));
  const { constants = [], sizedBy = [] } = successor.entry;
  const entry = {
    ...signature,
    sizedBy: [...constants, ...sizedBy].filter((input) => input in signature.inputs),
    shape(inputs: Keywords, attrs: AttrValues<Declarations>) {
      const given = rest(attrs);
      const all = successor.inputs.map(({ name: input }) => [input, inputs[input] ?? infoOf(given[input])]);
      return successor.entry.shape(Object.fromEntries(all), { ...defaults, ...attrs, ...(given as Attrs) });
    },
    isTransparent: true,
    run(inputs: Keywords, attrs: AttrValues<Declarations>) {
      const outputs = executeByKeyword(successor, { ...inputs, ...rest(attrs) });
      return successor.hasOneOutput ? outputs[0] : outputs;
    },
  };
  return defineOp(name, entry as Entry<Inputs, Outputs, Declarations>);
}

const OF_ANY_TYPE = { outputs: { output: "T" }, attrs: { T: ANY_TYPE } } as const;
const alignedLeft = () => ({ align: "LEFT_LEFT" });

export const MatrixSetDiag = olderForm(
  "MatrixSetDiag",
  MatrixSetDiagV3,
  { ...OF_ANY_TYPE, inputs: { input: "T", diagonal: "T" } },
  () => ({ k: 0 }),
);

export const MatrixSetDiagV2 = olderForm(
  "MatrixSetDiagV2",
  MatrixSetDiagV3,
  { ...OF_ANY_TYPE, inputs: { input: "T", diagonal: "T", k: "int32" } },
  alignedLeft,
);

export const MatrixDiagV2 = olderForm(
  "MatrixDiagV2",
  MatrixDiagV3,
  { ...OF_ANY_TYPE, inputs: { diagonal: "T", k: "int32", num_rows: "int32", num_cols: "int32", padding_value: "T" } },
  alignedLeft,
);

export const MatrixDiagPartV2 = olderForm(
  "MatrixDiagPartV2",
  MatrixDiagPartV3,
  { ...OF_ANY_TYPE, inputs: { input: "T", k: "int32", padding_value: "T" }, outputs: { diagonal: "T" } },
  alignedLeft,
);

const BLOCK_SIZE = attr.int(undefined, 2);
const squareBlock = ({ block_size }: { block_size: number }) => ({ block_shape: [block_size, block_size] });

export const SpaceToBatch = olderForm(
  "SpaceToBatch",
  SpaceToBatchND,
  {
    inputs: { input: "T", paddings: "Tpaddings" },
    outputs: { output: "T" },
    attrs: { T: ANY_TYPE, Tpaddings: INDEX_TYPE_OR_INT32, block_size: BLOCK_SIZE },
  },
  squareBlock,
);

export const BatchToSpace = olderForm(
  "BatchToSpace",
  BatchToSpaceND,
  {
    inputs: { input: "T", crops: "Tidx" },
    outputs: { output: "T" },
    attrs: { T: ANY_TYPE, block_size: BLOCK_SIZE, Tidx: INDEX_TYPE_OR_INT32 },
  },
  squareBlock,
);

export const TopK = olderForm(
  "TopK",
  TopKV2,
  {
    inputs: { input: "T" },
    outputs: { values: "T", indices: "int32" },
    attrs: { k: attr.int(undefined, 0), sorted: attr.bool(true), T: attr.type(REAL_TYPES) },
  },
  ({ k, sorted }) => ({ k, sorted }),
);

export const InTopK = olderForm(
  "InTopK",
  InTopKV2,
  {
    inputs: { predictions: "float32", targets: "T" },
    outputs: { precision: "bool" },
    attrs: { k: attr.int(), T: INDEX_TYPE_OR_INT32 },
  },
  ({ k }) => ({ k }),
);

export const NonMaxSuppression = olderForm(
  "NonMaxSuppression",
  NonMaxSuppressionV2,
  {
    inputs: { boxes: "float32", scores: "float32", max_output_size: "int32" },
    outputs: { selected_indices: "int32" },
    attrs: { iou_threshold: attr.float(0.5) },
  },
  ({ iou_threshold }) => ({ iou_threshold }),
);

/** The newer of the two, but it differs only in the wording of its failure. */
export const CheckNumericsV2 = olderForm(
  "CheckNumericsV2",
  CheckNumerics,
  { inputs: { tensor: "T" }, outputs: { output: "T" }, attrs: { T: attr.type(FLOAT_TYPES), message: attr.string() } },
  ({ message }) => ({ message }),
);
