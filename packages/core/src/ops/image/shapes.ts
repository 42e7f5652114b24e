import type { TensorInfo } from "../../table/index.ts";
import { ensure, formatShape, mergeShapes, type Shape, unknownShape, withRank } from "../../tensor/index.ts";
import { invoke, shapeOf, type Tensor } from "../emit.ts";
import type { Alignment } from "./taps.ts";

/** The shape of a batch of images that have pixels. */
export function imagesShape({ shape }: TensorInfo, name: string): Shape {
  const images = withRank(shape, 4, name);
  ensure(
    images[1] !== 0 && images[2] !== 0,
    () => `${name} has shape ${formatShape(images)}, but its height and width must be positive`,
  );
  return images;
}

/** The values of a vector of `count` positive sizes or factors. */
export function positiveValues({ shape, values }: TensorInfo, count: number, name: string): Shape {
  mergeShapes(shape, [count], `${name} and a vector of ${count}`);
  ensure(values?.every((value) => value > 0) ?? true, () => `${name} is [${values}], but must be positive`);
  return values ?? unknownShape(count);
}

export function checkAlignment({ align_corners, half_pixel_centers }: Partial<Alignment>): void {
  ensure(!(align_corners && half_pixel_centers), () => "align_corners and half_pixel_centers cannot both be true");
}

export function resizedShape(
  { images, size }: Record<"images" | "size", TensorInfo>,
  alignment: Partial<Alignment>,
): Shape {
  checkAlignment(alignment);
  const [batch, , , depth] = imagesShape(images, "images");
  return [batch, ...positiveValues(size, 2, "size"), depth];
}

export function heightAndWidthOf(images: Tensor): Tensor {
  return invoke("Slice", { input: shapeOf(images), begin: [1], size: [2] });
}
