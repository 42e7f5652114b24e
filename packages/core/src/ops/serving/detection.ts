// The last step of object detectors.
import {
  ensure,
  type HostTensor,
  hostTensor,
  indices,
  mergeDimensions,
  UNKNOWN,
  withRank,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { chooseBoxes } from "../dynamic/box-choice.ts";
import { takeSlices } from "../dynamic/host-rows.ts";
import { scalarValue } from "../movement/arguments.ts";
import { refuseGradient } from "../refuse-gradient.ts";
import { allocate } from "./allocation.ts";

function rowsPerImage(total: number, perClass: number, classes: number, padsPerClass: boolean): number {
  if (!padsPerClass || total === UNKNOWN) return total;
  return perClass === UNKNOWN || classes === UNKNOWN ? UNKNOWN : Math.min(total, perClass * classes);
}

export const CombinedNonMaxSuppression = defineOp("CombinedNonMaxSuppression", {
  inputs: {
    boxes: "float32",
    scores: "float32",
    max_output_size_per_class: "int32",
    max_total_size: "int32",
    iou_threshold: "float32",
    score_threshold: "float32",
  },
  outputs: { nmsed_boxes: "float32", nmsed_scores: "float32", nmsed_classes: "float32", valid_detections: "int32" },
  attrs: { pad_per_class: attr.bool(false), clip_boxes: attr.bool(true) },
  sizedBy: ["max_output_size_per_class", "max_total_size"],
  shape({ boxes, scores, ...scalars }, { pad_per_class }) {
    const [boxImages, boxCount, boxClasses, corners] = withRank(boxes.shape, 4, "boxes");
    const [scoreImages, scoreCount, classes] = withRank(scores.shape, 3, "scores");
    const images = mergeDimensions(boxImages, scoreImages, "the batch sizes of boxes and scores");
    mergeDimensions(boxCount, scoreCount, "the numbers of boxes and scores");
    mergeDimensions(corners, 4, "the last dimension of boxes and the coordinates of a box");
    if (boxClasses !== 1) mergeDimensions(boxClasses, classes, "the numbers of classes in boxes and scores");
    for (const [name, input] of Object.entries(scalars)) scalarValue(input, name);
    const [total, perClass] = (["max_total_size", "max_output_size_per_class"] as const).map((name) => {
      const limit = scalars[name].values?.[0];
      ensure(limit === undefined || limit > 0, () => `${name} is ${limit}, but must be positive`);
      return limit ?? UNKNOWN;
    });
    const rows = [images, rowsPerImage(total, perClass, classes, pad_per_class)];
    return [[...rows, 4], rows, rows, [images]];
  },
  host({ boxes, scores, max_output_size_per_class, max_total_size, ...thresholds }, { pad_per_class, clip_boxes }) {
    const [images, , classes] = scores.shape;
    const [total, perClass] = [max_total_size, max_output_size_per_class].map(({ data }) => Number(data[0]));
    const rows = rowsPerImage(total, perClass, classes, pad_per_class);
    const results = [
      [images, rows, 4],
      [images, rows],
      [images, rows],
    ].map((shape) => allocate<Float32Array>("float32", shape));
    const counts = indices(images).map((image) => {
      const [imageBoxes, imageScores] = [boxes, scores].map((input) => takeSlices(input, [image]));
      const ofClass = (input: HostTensor, label: number) =>
        input.shape[2] === 1 ? input : takeSlices(input, [label], 2);
      const detections = indices(classes).flatMap((label) => {
        const candidates = { boxes: ofClass(imageBoxes, label), scores: ofClass(imageScores, label) };
        const corners = candidates.boxes.data as Float32Array;
        return chooseBoxes({ ...candidates, ...thresholds, max_output_size: max_output_size_per_class }).map(
          ({ index, score }) => ({ label, score, box: corners.slice(4 * index, 4 * index + 4) }),
        );
      });
      const best = detections.sort((a, b) => b.score - a.score).slice(0, rows);
      for (const [rank, { label, score, box }] of best.entries()) {
        const row = image * rows + rank;
        results[0].data.set(clip_boxes ? box.map((corner) => Math.min(Math.max(corner, 0), 1)) : box, 4 * row);
        results[1].data[row] = score;
        results[2].data[row] = label;
      }
      return best.length;
    });
    return [...results, hostTensor("int32", [images], counts)];
  },
  ...refuseGradient("CombinedNonMaxSuppression"),
});
