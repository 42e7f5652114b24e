// Non-max suppression: the best boxes first, less those that overlap one already chosen.
import type { TensorInfo } from "../../table/index.ts";
import {
  decodeNumbers,
  ensure,
  type HostTensor,
  hostTensor,
  mergeDimensions,
  type NumberArray,
  type Shape,
  UNKNOWN,
  withRank,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { scalarValue, sizeValue, vectorLength } from "../movement/arguments.ts";

const { fround, max, min } = Math;

type Arguments<Item> = Readonly<Record<"boxes" | "scores" | "max_output_size" | "iou_threshold", Item>> &
  Readonly<Partial<Record<"score_threshold" | "soft_nms_sigma", Item>>>;

interface Candidate {
  readonly index: number;
  score: number;
  /** How many of the chosen boxes have already lowered the score. */
  compared: number;
}

/** The length that two intervals share, each given by its ends in any order. */
function sharedLength(ends: NumberArray, a: number, b: number): number {
  const start = max(min(ends[a], ends[a + 2]), min(ends[b], ends[b + 2]));
  return max(0, fround(min(max(ends[a], ends[a + 2]), max(ends[b], ends[b + 2])) - start));
}

function sharedArea(corners: NumberArray, a: number, b: number): number {
  return fround(sharedLength(corners, 4 * a, 4 * b) * sharedLength(corners, 4 * a + 1, 4 * b + 1));
}

/** Intersection over union, rounded as float32 arithmetic is, since a threshold is applied to it. */
function overlap(corners: NumberArray, a: number, b: number): number {
  const shared = sharedArea(corners, a, b);
  if (shared === 0) return 0;
  return fround(shared / fround(fround(sharedArea(corners, a, a) + sharedArea(corners, b, b)) - shared));
}

function worstFirst(a: Candidate, b: Candidate): number {
  return a.score - b.score || b.index - a.index;
}

function enqueue(queue: Candidate[], candidate: Candidate): void {
  let [low, high] = [0, queue.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (worstFirst(queue[middle], candidate) < 0) low = middle + 1;
    else high = middle;
  }
  queue.splice(low, 0, candidate);
}

function chooseBoxes(inputs: Arguments<HostTensor>): Candidate[] {
  const number = (input: HostTensor | undefined, fallback = 0) => (input ? decodeNumbers(input)[0] : fallback);
  const limit = number(inputs.max_output_size);
  const mostOverlap = number(inputs.iou_threshold);
  const leastScore = number(inputs.score_threshold, -Infinity);
  const sigma = number(inputs.soft_nms_sigma);
  ensure(mostOverlap >= 0 && mostOverlap <= 1, () => `iou_threshold is ${mostOverlap}, but must be in [0, 1]`);
  ensure(sigma >= 0, () => `soft_nms_sigma is ${sigma}, but must not be negative`);
  const decayed = (score: number, iou: number) => {
    if (sigma > 0) return fround(score * fround(Math.exp((-0.5 * iou * iou) / sigma)));
    return iou > mostOverlap ? -Infinity : score;
  };
  const corners = decodeNumbers(inputs.boxes);
  const candidates = Array.from(decodeNumbers(inputs.scores), (score, index) => ({ index, score, compared: 0 }));
  const queue = candidates.filter(({ score }) => score > leastScore).sort(worstFirst);
  const chosen: Candidate[] = [];
  for (let best = queue.pop(); best && chosen.length < limit; best = queue.pop()) {
    const { score } = best;
    for (let rival = chosen.length - 1; rival >= best.compared && best.score > leastScore; rival--) {
      best.score = decayed(best.score, overlap(corners, best.index, chosen[rival].index));
    }
    best.compared = chosen.length;
    if (best.score === score) chosen.push(best);
    else if (best.score > leastScore) enqueue(queue, best);
  }
  return chosen;
}

/** The chosen indices, their scores, and how many there are. */
function suppress(inputs: Arguments<HostTensor>, isPadded = false): HostTensor[] {
  const chosen = chooseBoxes(inputs);
  const length = isPadded ? Number(inputs.max_output_size.data[0]) : chosen.length;
  const column = (field: keyof Candidate) => Array.from({ length }, (_, row) => chosen[row]?.[field] ?? 0);
  return [
    hostTensor("int32", [length], column("index")),
    hostTensor(inputs.scores.dtype, [length], column("score")),
    hostTensor("int32", [], [chosen.length]),
  ];
}

function suppressedShapes({ boxes, scores, ...scalars }: Arguments<TensorInfo>, isPadded = false): Shape[] {
  const [count, columns] = withRank(boxes.shape, 2, "boxes");
  mergeDimensions(columns, 4, "the columns of boxes and the coordinates of a box");
  mergeDimensions(count, vectorLength(scores, "scores"), "the numbers of boxes and scores");
  for (const [name, input] of Object.entries(scalars)) scalarValue(input, name);
  const limit = sizeValue(scalars.max_output_size, "max_output_size");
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
