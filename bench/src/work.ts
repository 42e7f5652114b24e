// The arithmetic and the memory traffic that a workload cannot do without, and how near a time comes to a device's peak.
import { sizeOf } from "./arrays.ts";
import { mapValues } from "./records.ts";
import type { Ops, Program } from "./workloads/program.ts";

/** As an amount, for one iteration. As a peak, for one second. A multiply-add is two operations. */
export interface Work {
  flops: number;
  bytes: number;
  /** Copied into a new array for the reader. A device whose results stay on it has no such peak. */
  resultBytes?: number;
}

/** Ops on shapes alone, which tell `count` the multiply-adds of their products. */
function shapeOps(count: (multiplyAdds: number) => void): Ops<number[]> {
  const same = (x: number[]) => x;
  const larger = (a: number[], b: number[] | number) => (typeof b === "number" || sizeOf(a) >= sizeOf(b) ? a : b);
  const matMul = ([rows, depth]: number[], [, columns]: number[]) => {
    count(rows * depth * columns);
    return [rows, columns];
  };
  return {
    ...{ add: larger, sub: larger, mul: larger, matMul, dense: matMul },
    ...{ abs: same, relu: same, sqrt: same, tanh: same, sigmoid: same, gelu: same, softmax: same, layerNorm: same },
    sum: (x, axis) => x.toSpliced(axis, 1),
    transpose: (x, order) => order.map((axis) => x[axis]),
    split: (x, parts, axis) => Array.from({ length: parts }, () => x.with(axis, x[axis] / parts)),
    conv([batch, height, width, channels], filter, _, { stride, groups }) {
      const pixels = [batch, Math.ceil(height / stride), Math.ceil(width / stride)];
      count(sizeOf(pixels) * sizeOf(filter));
      return [...pixels, groups > 1 ? channels : filter[3]];
    },
    maxPool: ([batch, height, width, channels]) => [batch, height >> 1, width >> 1, channels],
    globalMean: (x) => [x[0], x[3]],
    flatten: (x) => [x[0], sizeOf(x) / x[0]],
    attention(query, _key, _value, { length }) {
      count(2 * sizeOf(query) * length);
      return query;
    },
    crossEntropy: () => [],
  };
}

/**
 * Only products count as arithmetic, and a backward pass as twice the forward one. Each input, parameter and output
 * moves once; Adam reads and writes a parameter and its two moments.
 */
export function workOf({ inputs, parameters, output, run, trains }: Program): Work {
  let multiplyAdds = 0;
  const [inputShapes, parameterShapes] = [inputs, parameters].map((specs) => mapValues(specs, ({ shape }) => shape));
  const count = (more: number) => {
    multiplyAdds += more;
  };
  run(shapeOps(count), inputShapes, parameterShapes);
  const total = (shapes: Record<string, number[]>) =>
    Object.values(shapes).reduce((sum, each) => sum + sizeOf(each), 0);
  const elements = total(inputShapes) + (trains ? 6 : 1) * total(parameterShapes) + sizeOf(output.shape);
  return { flops: (trains ? 6 : 2) * multiplyAdds, bytes: 4 * elements, resultBytes: 4 * sizeOf(output.shape) };
}

export const UNITS = { flops: "GFLOP/s", bytes: "GB/s", resultBytes: "GB/s out" } as const;

export const measuresOf = (peak: Work) => Object.keys(peak) as (keyof Work)[];

/** The rate of `work` done in `ms`, in whichever measure would take longer at `peak`. */
export function rateOf(work: Work, ms: number, peak: Work): { rate: number; unit: string; share: number } {
  const rates = measuresOf(peak).map((measure) => {
    const perSecond = (1000 * (work[measure] as number)) / ms;
    return { rate: perSecond / 1e9, unit: UNITS[measure], share: perSecond / (peak[measure] as number) };
  });
  return rates.reduce((nearest, rate) => (rate.share > nearest.share ? rate : nearest));
}
