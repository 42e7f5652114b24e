import type { TensorInfo } from "../../table/index.ts";
import {
  type HostTensor,
  hostTensor,
  indices,
  mergeDimensions,
  type Shape,
  UNKNOWN,
  withRank,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { scalarValue, sizeValue, vectorLength } from "../movement/arguments.ts";
import { type Arguments, type Candidate, chooseBoxes } from "./box-choice.ts";

/** The chosen indices, their scores, and how many there are. */
function suppress(inputs: Arguments<HostTensor>, isPadded = false): HostTensor[] {
  const chosen = chooseBoxes(inputs);
  const length = isPadded ? Number(inputs.max_output_size.data[0]) : chosen.length;
  const column = (field: keyof Candidate) => indices(length).map((row) => chosen[row]?.[field] ?? 0);
  return [
    hostTensor("int32", [length], column("index")),
    hostTensor(inputs.scores.dtype, [length], column("score")),
    hostTensor("int32", [], [chosen.length]),
  ];
}

const SCALAR_INPUTS = ["iou_threshold", "score_threshold", "soft_nms_sigma"] as const;

function suppressedShapes(inputs: Arguments<TensorInfo>, isPadded = false): Shape[] {
  const { boxes, scores, max_output_size } = inputs;
  const [count, columns] = withRank(boxes.shape, 2, "boxes");
  mergeDimensions(columns, 4, "the columns of boxes and the coordinates of a box");
  mergeDimensions(count, vectorLength(scores, "scores"), "the numbers of boxes and scores");
  for (const name of SCALAR_INPUTS) {
    const input = inputs[name];
    if (input !== undefined) scalarValue(input, name);
  }
  const limit = sizeValue(max_output_size, "max_output_size");
  const selected = [isPadded ? limit : UNKNOWN];
  return [selected, selected, []];
}

const BOX_TYPE = attr.type(["float16", "float32"], "float32");
const V2_INPUTS = { boxes: "T", scores: "T", max_output_size: "int32", iou_threshold: "T_threshold" } as const;
const V3_INPUTS = { ...V2_INPUTS, score_threshold: "T_threshold" } as const;

function indicesOnlyOp<const Inputs extends typeof V2_INPUTS>(name: string, inputs: Inputs) {
  return defineOp(name, {
    inputs,
    outputs: { selected_indices: "int32" },
    attrs: { T: BOX_TYPE, T_threshold: BOX_TYPE },
    sizedBy: ["max_output_size"],
    shape: (given) => suppressedShapes(given as Arguments<TensorInfo>)[0],
    host: (given) => suppress(given as Arguments<HostTensor>)[0],
    gradient: null,
  });
}

export const NonMaxSuppressionV2 = indicesOnlyOp("NonMaxSuppressionV2", V2_INPUTS);
export const NonMaxSuppressionV3 = indicesOnlyOp("NonMaxSuppressionV3", V3_INPUTS);

export const NonMaxSuppressionV4 = defineOp("NonMaxSuppressionV4", {
  inputs: V3_INPUTS,
  outputs: { selected_indices: "int32", valid_outputs: "int32" },
  attrs: { T: BOX_TYPE, T_threshold: BOX_TYPE, pad_to_max_output_size: attr.bool(false) },
  sizedBy: ["max_output_size"],
  shape: (inputs, attrs) => suppressedShapes(inputs, attrs.pad_to_max_output_size).toSpliced(1, 1),
  host: (inputs, attrs) => suppress(inputs, attrs.pad_to_max_output_size).toSpliced(1, 1),
  gradient: null,
});

export const NonMaxSuppressionV5 = defineOp("NonMaxSuppressionV5", {
  inputs: { ...V2_INPUTS, iou_threshold: "T", score_threshold: "T", soft_nms_sigma: "T" },
  outputs: { selected_indices: "int32", selected_scores: "T", valid_outputs: "int32" },
  attrs: { T: BOX_TYPE, pad_to_max_output_size: attr.bool(false) },
  sizedBy: ["max_output_size"],
  shape: (inputs, attrs) => suppressedShapes(inputs, attrs.pad_to_max_output_size),
  host: (inputs, attrs) => suppress(inputs, attrs.pad_to_max_output_size),
  gradient: null,
});
