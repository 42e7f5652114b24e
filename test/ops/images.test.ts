import * as tf from "eagerflow";
import { beforeAll, describe, expect, test } from "vitest";
import { devices, useDevice } from "../support/index.ts";
import { derivative, expectTrueGradients, sample } from "./differences.ts";

const { raw } = tf;
const { fround } = Math;

describe.each(devices)("%s", (device) => {
  beforeAll(() => useDevice(device));

  test("a crop picks the pixels that correctly rounded float32 arithmetic picks", async () => {
    for (const [width, count] of [
      [30, 8],
      [42, 83],
      [256, 103],
      [1000, 55],
    ]) {
      const image = tf.tensor(
        Float32Array.from({ length: width }, (_, x) => x),
        [1, 1, width, 1],
      );
      const crop = { boxes: [[0, 0, 1, 1]], box_ind: [0], crop_size: [1, count], extrapolation_value: -1 };
      const positions = Array.from({ length: count }, (_, x) => fround(x * fround((width - 1) / (count - 1))));
      const pixels = await raw.CropAndResize({ image, ...crop, method: "nearest" }).data();
      expect([...pixels]).toEqual(positions.map((position) => (position > width - 1 ? -1 : Math.round(position))));
    }
  });

  test("a box of an image that is not there is out of range", async () => {
    const boxes = { boxes: sample([100, 4], 2), box_ind: tf.tensor(new Int32Array(100).fill(2)).to(device) };
    const read = async () => raw.CropAndResize({ image: sample([2, 9, 9, 1], 1), ...boxes, crop_size: [2, 2] }).data();
    await expect(read()).rejects.toMatchObject({ code: "OUT_OF_RANGE" });
  });

  test.each(
    Object.entries({
      ResizeNearestNeighbor: (images) => raw.ResizeNearestNeighbor({ images, size: [7, 3], half_pixel_centers: true }),
      ResizeBilinear: (images) => raw.ResizeBilinear({ images, size: [7, 3], align_corners: true }),
      ResizeBicubic: (images) => raw.ResizeBicubic({ images, size: [7, 3] }),
      ScaleAndTranslate: (images) =>
        raw.ScaleAndTranslate({ images, size: [7, 3], scale: [1.5, 0.6], translation: [0.5, 0] }),
      CropAndResize: (image) =>
        raw.CropAndResize({ image, boxes: [[0.1, 0.8, 0.9, 0.3]], box_ind: [1], crop_size: [3, 4] }),
    }),
  )("%s has a second derivative", async (_, resize) => {
    const squared = (images) => raw.Square({ x: resize(images) });
    await expectTrueGradients(derivative(squared, 0), [sample([2, 4, 5, 2], 1)], 1, 1e-4);
  });

  test("AdjustContrastv2 has true gradients", async () => {
    const adjust = (images, contrast_factor) => raw.AdjustContrastv2({ images, contrast_factor });
    await expectTrueGradients(adjust, [sample([2, 4, 5, 3], 1), tf.tensor(1.5)], 1, 1e-4);
  });
});

test("RGBToHSV has a true gradient", async () => {
  const colors = raw.Abs({ x: sample([20, 3], 1, "float64") });
  await expectTrueGradients((images) => raw.RGBToHSV({ images }), [colors], 1e-7, 1e-6);
});

test("an op that TensorFlow cannot differentiate says so", () => {
  const gradient = derivative((images) => raw.AdjustHue({ images, delta: 0.1 }), 0);
  expect(() => gradient(sample([2, 2, 3], 1))).toThrow(/AdjustHue has no gradient/);
});
