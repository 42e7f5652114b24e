import { readFileSync } from "node:fs";
import * as ir from "@eagerflow/core/ir";
import { describe, expect, test } from "vitest";
import { mix } from "../conformance/cases.ts";
import { targets } from "./backends.ts";
import { evaluate, type Precision } from "./evaluate.ts";

type Formula = (...values: ir.Scalar[]) => ir.Scalar;
type Reference = (...values: number[]) => number;

const FORMATS = {
  float32: { round: Math.fround, epsilon: 2 ** -23, maxExponent: 126 },
  float64: { round: (x: number) => x, epsilon: 2 ** -52, maxExponent: 1022 },
};

const EDGES = [0, 0.5, 1, 2, 3, 2 ** 13, 87.3, 88.7, 89, 709.7, 710.2, 1e5, 1e9, 1e30, 3.4e38, Infinity]
  .flatMap((x) => [x, -x])
  .concat(Number.NaN);

/** JavaScript differs from C on powers of ±1. */
const pow: Reference = (x, y) => (x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y);

/** A reference, and the error allowed against it, in units of the format's epsilon. */
const ELEMENTARY: Record<string, [Reference, number]> = {
  exp: [Math.exp, 2],
  expm1: [Math.expm1, 3],
  log: [Math.log, 2],
  log1p: [Math.log1p, 3],
  sigmoid: [(x) => 1 / (1 + Math.exp(-x)), 3],
  sin: [Math.sin, 3],
  cos: [Math.cos, 3],
  tan: [Math.tan, 4],
  asin: [Math.asin, 4],
  acos: [Math.acos, 4],
  atan: [Math.atan, 4],
  atan2: [Math.atan2, 4],
  sinh: [Math.sinh, 4],
  cosh: [Math.cosh, 3],
  tanh: [Math.tanh, 4],
  asinh: [Math.asinh, 4],
  acosh: [Math.acosh, 4],
  atanh: [Math.atanh, 4],
  pow: [pow, 4],
  hypot: [Math.hypot, 3],
  fmod: [(x, y) => x % y, 0],
};

/** The incomplete functions exponentiate a difference of logarithms, and may then subtract the result from 1. */
const RECORDED_ALLOWANCES: Record<string, number> = { igamma: 128, igammac: 128, betainc: 1024, polygamma: 16 };
/** These cross zero, so their error is measured against 1 where they are smaller. */
const CROSSES_ZERO = ["lgamma", "digamma", "igammaSlope"];

const RECORDED: { name: string; rows: number[][] }[] = readFileSync(
  new URL("recorded-functions.jsonl", import.meta.url),
  "utf8",
)
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

const formulaNamed = (name: string) => (ir as unknown as Record<string, Formula>)[name];

/** Every pair of edges, then values near 1, moderate ones, and ones of any size. */
function samples(dtype: Precision): [number[], number[]] {
  const { round, maxExponent } = FORMATS[dtype];
  const uniform = (index: number, seed: number) => (mix(index, seed) + mix(index, seed + 1) / 2 ** 32) / 2 ** 31 - 1;
  const drawn = (seed: number) =>
    Array.from({ length: 20_000 }, (_, index) => {
      const anySize = 2 ** (uniform(index, seed + 2) * (maxExponent - 20));
      return uniform(index, seed) * [2, 100, anySize][mix(index, seed + 4) % 3];
    });
  const first = [...EDGES.flatMap((edge) => EDGES.map(() => edge)), ...drawn(1)];
  const second = [...EDGES.flatMap(() => EDGES), ...drawn(10)];
  return [first.map(round), second.map(round)];
}

/** The row with the greatest relative error. Results near the subnormal range may be flushed to zero. */
function worstOf(dtype: Precision, columns: number[][], actual: number[], expected: number[], floor = 0) {
  const { round, epsilon, maxExponent } = FORMATS[dtype];
  const errors = actual.map((value, row) => {
    const difference = Math.abs(value - expected[row]);
    if (Object.is(value, round(expected[row])) || difference < 2 ** (2 - maxExponent)) return 0;
    const error = difference / Math.max(Math.abs(expected[row]), floor) / epsilon;
    return Number.isNaN(error) ? Infinity : error;
  });
  const row = errors.reduce((worst, error, at) => (error > errors[worst] ? at : worst), 0);
  const inputs = columns.map((column) => column[row]);
  return { error: errors[row], report: `at ${inputs}: ${actual[row]}, for ${expected[row]}` };
}

describe.each(targets)("$name, $dtype", ({ name: backendName, dtype, open }) => {
  const run = async (formula: Formula, ...columns: number[][]) => evaluate(await open(), dtype, formula, columns);

  test.each(Object.entries(ELEMENTARY))("%s agrees with Math", async (name, [reference, allowed]) => {
    const columns = samples(dtype).slice(0, reference.length);
    const expected = columns[0].map((_, row) => reference(...columns.map((column) => column[row])));
    const { error, report } = worstOf(dtype, columns, await run(formulaNamed(name), ...columns), expected);
    expect(error, report).toBeLessThanOrEqual(allowed);
  });

  test.each(RECORDED)("$name agrees with its recorded values", async ({ name, rows }) => {
    const columns = rows[0].slice(1).map((_, position) => rows.map((row) => Math.fround(row[position])));
    const expected = rows.map((row) => row[columns.length]);
    const actual = await run(formulaNamed(name), ...columns);
    const { error, report } = worstOf(dtype, columns, actual, expected, CROSSES_ZERO.includes(name) ? 1 : 0);
    expect(error, report).toBeLessThanOrEqual(RECORDED_ALLOWANCES[name] ?? 8);
  });

  test("a power that the format can hold is exact", async () => {
    const powers = Array.from({ length: 40 * 24 }, (_, index) => [2 + (index % 40), Math.floor(index / 40)]);
    const exact = powers.filter(([base, power]) => base ** power < 2 ** 23);
    const actual = await run(ir.pow, ...[0, 1].map((position) => exact.map((pair) => pair[position])));
    expect(actual).toEqual(exact.map(([base, power]) => base ** power));
  });

  test.each(["tanh", "erf", "sigmoid"])("%s saturates exactly, and never overshoots", async (name) => {
    const xs = Array.from({ length: 20_000 }, (_, index) => 3 + index / 500);
    const actual = await run(formulaNamed(name), [...xs, Infinity]);
    expect(Math.max(...actual)).toBe(1);
    expect(actual.slice(-2)).toEqual([1, 1]);
  });

  // WGSL may ignore the sign of zero.
  if (backendName === "GPU") return;
  test("odd functions keep the sign of zero", async () => {
    for (const name of ["expm1", "log1p", "sin", "tan", "asin", "atan", "sinh", "tanh", "asinh", "atanh", "erf"]) {
      expect(await run(formulaNamed(name), [0, -0]), name).toEqual([0, -0]);
    }
  });
});
