// Separable resampling of NHWC images, given the taps along their rows and columns.
import { accumulatorOf, generate, type LazyTensor, literal, reduce, type Scalar } from "../../ir/index.ts";
import { hostTensor } from "../../tensor/index.ts";
import type { Tap, Taps } from "./taps.ts";

/** The taps of the rows, and those of the columns. */
export type Grid = readonly Taps[];

/** A pixel's taps are neighbours, so they are held as a band: where each starts, and a weight for each step. */
function resampleAxis(images: LazyTensor, axis: number, taps: Taps): LazyTensor {
  const starts = taps.map((pixel) => pixel.reduce((first, [source]) => Math.min(first, source), images.shape[axis]));
  let width = 1;
  for (const [target, pixel] of taps.entries()) {
    for (const [source] of pixel) width = Math.max(width, source - starts[target] + 1);
  }
  const band = new Float64Array(taps.length * width);
  for (const [target, pixel] of taps.entries()) {
    for (const [source, weight] of pixel) band[target * width + source - starts[target]] += weight;
  }
  const start = literal(hostTensor("int32", [taps.length], starts));
  const weights = literal(hostTensor(images.dtype, [taps.length, width], band));
  return generate(images.shape.with(axis, taps.length), images.dtype, (at) =>
    reduce("sum", [width], ([step]) => {
      const weight = weights.at([at[axis], step]);
      // The band's padding must not pick up an infinite neighbour.
      return images.at(at.with(axis, start.at([at[axis]]).add(step)), weight.notEqual(0)).mul(weight);
    }),
  );
}

/** Weighted sums, one axis after the other. */
export function resample(images: LazyTensor, [rows, columns]: Grid): LazyTensor {
  const wide = images.cast(accumulatorOf(images.dtype));
  // A pass over the rows reads whole lines at once, so it is the one that should see the wider image.
  if (columns.length > images.shape[2]) return resampleAxis(resampleAxis(wide, 2, columns), 1, rows);
  return resampleAxis(resampleAxis(wide, 1, rows), 2, columns);
}

/** The taps that send each pixel back to the `sourceSize` pixels that it came from. */
export function transposeTaps(taps: Taps, sourceSize: number): Taps {
  const transposed = Array.from({ length: sourceSize }, (): Tap[] => []);
  for (const [target, pixel] of taps.entries()) {
    for (const [source, weight] of pixel) transposed[source].push([target, weight]);
  }
  return transposed;
}

export function lerp(from: Scalar, to: Scalar, fraction: Scalar): Scalar {
  return to.sub(from).mul(fraction).add(from);
}

/** For one or two taps to a pixel, where a single pass is the cheaper. It gives a flat region back exactly. */
export function resampleDirectly(images: LazyTensor, grid: Grid): LazyTensor {
  const [alongRows, alongColumns] = grid.map((taps) => {
    const sources = taps.flatMap((pixel) => pixel.map(([source]) => source));
    const table = literal(hostTensor("int32", [taps.length, taps[0].length], sources));
    const lastWeights = taps.map((pixel) => pixel[pixel.length - 1][1]);
    const fractions = literal(hostTensor("float32", [taps.length], lastWeights));
    return (target: Scalar, read: (source: Scalar) => Scalar) => {
      const first = read(table.at([target, 0]));
      return taps[0].length === 1 ? first : lerp(first, read(table.at([target, 1])), fractions.at([target]));
    };
  });
  const [batch, , , depth] = images.shape;
  return generate([batch, grid[0].length, grid[1].length, depth], images.dtype, ([image, y, x, channel]) =>
    alongRows(y, (row) => alongColumns(x, (column) => images.at([image, row, column, channel]))),
  );
}
