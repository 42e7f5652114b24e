// Which pixels along one axis each resized pixel is made of. This is worked out on the host, rounding each step to
// float32 as TensorFlow does: a device's division or fused multiply-add could pick another pixel.
import { indices } from "../../tensor/index.ts";

const { ceil, floor, fround, max, min } = Math;

export type Tap = readonly [source: number, weight: number];

/** The taps of each target pixel. */
export type Taps = readonly (readonly Tap[])[];

export interface Alignment {
  readonly align_corners: boolean;
  readonly half_pixel_centers?: boolean;
}

export type Interpolation = (sourceSize: number, targetSize: number, alignment: Alignment) => Taps;

export const clamp = (pixel: number, size: number): number => max(0, min(pixel, size - 1));

export function scaleOf(sourceSize: number, targetSize: number, { align_corners }: Alignment): number {
  const border = align_corners && sourceSize > 1 && targetSize > 1 ? 1 : 0;
  return fround((sourceSize - border) / (targetSize - border));
}

/** Where each target pixel lies in the source, whose first pixel starts at 0. */
function positionsOf(sourceSize: number, targetSize: number, alignment: Alignment): number[] {
  const scale = scaleOf(sourceSize, targetSize, alignment);
  const center = alignment.half_pixel_centers ? 0.5 : 0;
  return indices(targetSize).map((target) => fround((target + center) * scale));
}

/** Each position as the pixel whose center is at or before it, and the distance from there. */
export function interpolate(taps: (pixel: number, fraction: number, size: number, alignment: Alignment) => Tap[]) {
  return (sourceSize: number, targetSize: number, alignment: Alignment): Taps =>
    positionsOf(sourceSize, targetSize, alignment).map((position) => {
      const center = alignment.half_pixel_centers ? fround(position - 0.5) : position;
      return taps(floor(center), fround(center - floor(center)), sourceSize, alignment);
    });
}

export const nearest: Interpolation = (sourceSize, targetSize, alignment) => {
  const toPixel = alignment.align_corners ? Math.round : floor;
  return positionsOf(sourceSize, targetSize, alignment).map((position) => [[clamp(toPixel(position), sourceSize), 1]]);
};

export const bilinear: Interpolation = interpolate((pixel, fraction, size) => [
  [clamp(pixel, size), 1 - fraction],
  [clamp(pixel + ceil(fraction), size), fraction],
]);
