// The taps of the methods that read more than two pixels along an axis.
import { indices } from "../../tensor/index.ts";
import { clamp, type Interpolation, interpolate, scaleOf, type Tap, type Taps } from "./taps.ts";

const { abs, ceil, floor, fround, max, min, sin, PI } = Math;

function normalize(taps: Tap[]): Tap[] {
  const total = taps.reduce((sum, [, weight]) => sum + weight, 0);
  return total === 0 ? [] : taps.map(([source, weight]) => [source, weight / total]);
}

/** Keys' cubic convolution kernel, whose slope at 1 is `slope`. */
function cubic(x: number, slope: number): number {
  if (x >= 2) return 0;
  return x > 1 ? slope * (((x - 5) * x + 8) * x - 4) : ((slope + 2) * x - (slope + 3)) * x * x + 1;
}

/** TensorFlow looks its weights up in a table with this many steps to a pixel. */
const CUBIC_STEPS = 1024;

export const bicubic: Interpolation = interpolate((pixel, fraction, size, { half_pixel_centers }) => {
  const steps = fraction * CUBIC_STEPS;
  const offset = (steps % 2 === 0.5 ? floor(steps) : Math.round(steps)) / CUBIC_STEPS;
  const slope = half_pixel_centers ? -0.5 : -0.75;
  const taps = [-1, 0, 1, 2].map((step): Tap => [pixel + step, cubic(abs(step - offset), slope)]);
  if (half_pixel_centers) return normalize(taps.filter(([source]) => source === clamp(source, size)));
  return taps.map(([source, weight]) => [clamp(source, size), weight]);
});

export const area: Interpolation = (sourceSize, targetSize, alignment) => {
  const scale = scaleOf(sourceSize, targetSize, alignment);
  return indices(targetSize).map((target) => {
    const [start, end] = [fround(target * scale), fround((target + 1) * scale)];
    return indices(ceil(end) - floor(start)).map((step) => {
      const source = floor(start) + step;
      const overlap = source < start && source + 1 > end ? scale : min(end, source + 1) - max(start, source);
      return [clamp(source, sourceSize), overlap / scale];
    });
  });
};

export interface Filter {
  readonly radius: number;
  weight(distance: number): number;
}

function lanczos(radius: number): Filter {
  const sinc = (x: number) => sin(PI * x) / (PI * x);
  return { radius, weight: (x) => (x <= 1e-3 ? 1 : x > radius ? 0 : sinc(x) * sinc(x / radius)) };
}

function mitchell(x: number): number {
  return x < 1 ? ((21 * x - 36) * x * x + 16) / 18 : (max(2 - x, 0) ** 2 * (8 - 7 * x)) / 18;
}

export const FILTERS: ReadonlyMap<string, Filter> = new Map([
  ["lanczos1", lanczos(1)],
  ["lanczos3", lanczos(3)],
  ["lanczos5", lanczos(5)],
  ["gaussian", { radius: 1.5, weight: (x) => (x < 1.5 ? Math.exp(-2 * x * x) : 0) }],
  ["box", { radius: 1, weight: (x) => (Math.sign(0.5 - x) + 1) / 2 }],
  ["triangle", { radius: 1, weight: (x) => max(1 - x, 0) }],
  ["keyscubic", { radius: 2, weight: (x) => cubic(x, -0.5) }],
  ["mitchellcubic", { radius: 2, weight: mitchell }],
]);

/** The source, scaled and then moved by `translation`. To antialias, the filter widens as the image shrinks. */
export function filtered(
  sourceSize: number,
  targetSize: number,
  { radius, weight }: Filter,
  { scale, translation, antialias }: { scale: number; translation: number; antialias: boolean },
): Taps {
  const stride = fround(1 / scale);
  const width = antialias ? max(stride, 1) : 1;
  const reach = fround(radius * width);
  return indices(targetSize).map((target) => {
    const center = fround(fround((target + 0.5) * stride) - fround(stride * translation));
    if (!(center >= 0 && center <= sourceSize)) return [];
    const first = clamp(ceil(fround(center - reach) - 0.5), sourceSize);
    const last = clamp(floor(fround(center + reach) - 0.5), sourceSize);
    const distance = (source: number) => abs(fround(fround(source + 0.5 - center) * fround(1 / width)));
    return normalize(indices(last - first + 1).map((step) => [first + step, weight(distance(first + step))]));
  });
}
