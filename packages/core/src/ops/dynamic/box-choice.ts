// Non-max suppression: the best boxes first, less those that overlap one already chosen.
import { decodeNumbers, ensure, type HostTensor, type NumberArray } from "../../tensor/index.ts";

const { fround, max, min } = Math;

export type Arguments<Item> = Readonly<Record<"boxes" | "scores" | "max_output_size" | "iou_threshold", Item>> &
  Readonly<Partial<Record<"score_threshold" | "soft_nms_sigma", Item>>>;

export interface Candidate {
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
