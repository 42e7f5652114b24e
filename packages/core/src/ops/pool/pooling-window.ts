import type { PartialShape } from "../../tensor/index.ts";
import { attr } from "../define.ts";
import {
  formatOf,
  LAYOUT_2D,
  LAYOUT_3D,
  PADDING,
  spatialSteps,
  type Window,
  type WindowAttrs,
  windowOf,
} from "../window/geometry.ts";

export interface PoolAttrs extends WindowAttrs {
  readonly ksize: readonly number[];
}

export const STEPS_2D = { ksize: attr.ints(undefined, 4), strides: attr.ints(undefined, 4) };
export const POOL_2D = { ...STEPS_2D, ...PADDING, ...LAYOUT_2D };
export const POOL_3D = { ksize: attr.ints(undefined, 5), strides: attr.ints(undefined, 5), ...PADDING, ...LAYOUT_3D };

export function poolingWindow(image: PartialShape, name: string, attrs: PoolAttrs): Window {
  return windowOf(image, name, spatialSteps(attrs.ksize, "ksize", formatOf(attrs)), attrs);
}

/** The attrs that a gradient passes on. Explicit padding goes only where it is used, since few of these ops take it. */
export function geometryOf(attrs: PoolAttrs): PoolAttrs {
  const { ksize, strides, padding, explicit_paddings } = attrs;
  return {
    ksize,
    strides,
    padding,
    data_format: formatOf(attrs),
    ...(padding === "EXPLICIT" && { explicit_paddings }),
  };
}
