// Non-max suppression: the best boxes first, less those that overlap one already chosen.
import { decodeNumbers, ensure, type HostTensor, type NumberArray } from "../../tensor/index.ts";

const { fround, max, min } = Math;

export type Arguments<Item> = Readonly<Record<"boxes" | "scores" | "max_output_size" | "iou_threshold", Item>> &
  Readonly<Partial<Record<"score_threshold" | "soft_nms_sigma", Item>>>;

export interface Candidate {
  readonly index: number;
  readonly score: number;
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

/**
 * Moves the index at `start` down to its place in a binary heap, whose root has the best score and, of equals, the
 * least index. Few boxes are ever looked at, so a heap costs far less than a sort.
 */
function sink(heap: number[], scores: NumberArray, start: number): void {
  const isBetter = (a: number, b: number) => scores[a] > scores[b] || (scores[a] === scores[b] && a < b);
  const index = heap[start];
  let at = start;
  for (let child = 2 * at + 1; child < heap.length; at = child, child = 2 * at + 1) {
    if (child + 1 < heap.length && isBetter(heap[child + 1], heap[child])) child++;
    if (isBetter(index, heap[child])) break;
    heap[at] = heap[child];
  }
  heap[at] = index;
}

export function chooseBoxes(inputs: Arguments<HostTensor>): Candidate[] {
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
  const scores = decodeNumbers(inputs.scores).slice();
  const heap: number[] = [];
  for (let index = 0; index < scores.length; index++) if (scores[index] > leastScore) heap.push(index);
  for (let at = (heap.length >> 1) - 1; at >= 0; at--) sink(heap, scores, at);
  /** How many of the chosen boxes have already lowered each score. */
  const compared = new Int32Array(scores.length);
  const chosen: Candidate[] = [];
  while (heap.length > 0 && chosen.length < limit) {
    const index = heap[0];
    const score = scores[index];
    for (let rival = chosen.length - 1; rival >= compared[index] && scores[index] > leastScore; rival--) {
      scores[index] = decayed(scores[index], overlap(corners, index, chosen[rival].index));
    }
    compared[index] = chosen.length;
    if (scores[index] === score) chosen.push({ index, score });
    const staysQueued = scores[index] !== score && scores[index] > leastScore;
    if (!staysQueued) {
      heap[0] = heap[heap.length - 1];
      heap.pop();
    }
    if (heap.length > 0) sink(heap, scores, 0);
  }
  return chosen;
}
