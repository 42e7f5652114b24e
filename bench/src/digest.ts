// The short summaries by which the results of two engines are compared.
import { random } from "./arrays.ts";

export const TOLERANCE = 1e-3;

export interface Digest {
  count: number;
  rootMeanSquare: number;
  probes: number[];
}

/** 128 samples, and 64 randomly signed sums that between them cover every element. */
export function digest(values: Float32Array): Digest {
  const next = random("digest");
  const count = values.length;
  const sums = new Float64Array(Math.min(64, count));
  let squares = 0;
  for (let i = 0; i < count; i++) {
    squares += values[i] * values[i];
    sums[i % sums.length] += next() < 0.5 ? values[i] : -values[i];
  }
  const sample = (_: unknown, i: number) => values[i === 0 ? count - 1 : Math.floor(next() * count)];
  const samples = Array.from({ length: Math.min(128, count) }, sample);
  const norm = Math.sqrt(count / sums.length);
  return { count, rootMeanSquare: Math.sqrt(squares / count), probes: [...samples, ...sums.map((sum) => sum / norm)] };
}

/** The largest relative difference between two lists of digests. NaN, which JSON turns into null, matches nothing. */
export function distance(left: Digest[], right: Digest[]): number {
  if (left.length !== right.length) return Infinity;
  let worst = 0;
  for (const [i, a] of left.entries()) {
    const b = right[i];
    if (a.count !== b.count || !(a.rootMeanSquare > 0 && b.rootMeanSquare > 0)) return Infinity;
    for (const [j, x] of a.probes.entries()) {
      const y = b.probes[j];
      if (!Number.isFinite(x) || !Number.isFinite(y)) return Infinity;
      worst = Math.max(worst, Math.abs(x - y) / (b.rootMeanSquare + Math.abs(y)));
    }
  }
  return worst;
}
