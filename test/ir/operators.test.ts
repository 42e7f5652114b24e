import { type Backend, constant, type Operator, operation, Scalar, type ScalarType } from "@eagerflow/core/ir";
import type { StorageType } from "@eagerflow/core/tensor";
import { InterpreterBackend } from "@eagerflow/kernels-cpu";
import { beforeAll, describe, expect, inject, test } from "vitest";
import { openBackend } from "../cpu/compare.ts";
import { openAtDefaultLimits } from "../gpu/adapters.ts";
import { Sketch } from "./sketch.ts";

const COMPARISONS: Operator[] = ["equal", "notEqual", "less", "lessEqual", "min", "max"];
const ARITHMETIC: Operator[] = [...COMPARISONS, "add", "subtract", "multiply", "negate", "abs"];
const LOGIC: Operator[] = ["and", "or", "xor", "not"];
const INTEGRAL: Operator[] = [...ARITHMETIC, ...LOGIC, "divide", "remainder", "shiftLeft", "shiftRight"];
const UNARY: Operator[] = ["negate", "abs", "not", "floor", "ceil", "trunc", "round", "isNaN"];

const WORDS = [0, 1, -1, 2, -7, 31, 32, 33, 65_537, 2 ** 31 - 1, -(2 ** 31), 0x8000_0081, 123_456_789];
const LONGS = [
  ...WORDS.map(BigInt),
  63n,
  33_740_944_007_907_988n,
  1n << 32n,
  (1n << 40n) + 65_537n,
  -(3n ** 37n),
  (1n << 63n) - 1n,
  1n << 63n,
];
const FLOATS = [0, 1, -1, 0.5, 1.5, -2.5, 2 ** 24, 3.4028234663852886e38, Infinity, -Infinity, Number.NaN];

const types: [ScalarType, Operator[], (number | bigint)[]][] = [
  ["bool", [...COMPARISONS, ...LOGIC], [0, 1]],
  ["int32", INTEGRAL, WORDS],
  ["uint32", [...INTEGRAL, "multiplyHigh"], WORDS],
  ["int64", INTEGRAL, LONGS],
  ["uint64", INTEGRAL, LONGS],
  ["float32", [...ARITHMETIC, "floor", "ceil", "trunc", "round", "isNaN"], FLOATS],
  ["float64", [...ARITHMETIC, "floor", "ceil", "trunc", "round", "isNaN"], FLOATS],
];

describe.each(inject("hasGpu") ? ["CPU", "GPU"] : ["CPU"])("on the %s, as the interpreter computes them", (device) => {
  const supported = types.filter(([type]) => device === "CPU" || type !== "float64");
  const targets = supported.map(([type]) => type).filter((type) => type !== "bool");
  let backend: Backend;
  beforeAll(async () => {
    backend = device === "CPU" ? await openBackend(1) : (await openAtDefaultLimits()).backend;
  });

  /** Compares `results`, which share one type, on every pair of `values`. The two zeros count as equal. */
  async function expectAsInterpreted(
    dtype: StorageType,
    values: (number | bigint)[],
    results: (a: Scalar, b: Scalar) => Scalar[],
  ) {
    const sketch = new Sketch();
    const { length } = values;
    const axes = sketch.axes(length, length);
    const [a, b] = axes.map((each) => sketch.read([each], [length], { dtype, fill: (position) => values[position] }));
    const all = results(a, b);
    const buffer = sketch.buffer("write", all[0].type, all.length * length * length);
    const stores = all.map(({ expression: value }, position) => {
      return { buffer, index: sketch.index(axes, [length, length], position * length * length), value };
    });
    const body = { kind: "map", axes, rowAxes: [], stores } as const;
    const outcome = async (on: Backend) => Array.from<unknown>((await sketch.run(on, body))[0]).map(String);
    expect(await outcome(backend)).toEqual(await outcome(new InterpreterBackend()));
  }

  describe.each(supported)("%s", (type, operators, values) => {
    test.each(operators)("%s, of loaded values and of literals", (operator) => {
      const apply = (a: Scalar, b: Scalar) => {
        const result = new Scalar(
          operation(operator, UNARY.includes(operator) ? [a.expression] : [a.expression, b.expression]),
        );
        return operator === "divide" || operator === "remainder" ? b.equal(0).select(0, result) : result;
      };
      const literals = values.map((value) => new Scalar(constant(type, value)));
      const withLiterals = (a: Scalar) =>
        literals.flatMap((each) => [apply(a, each), apply(each, literals.at(-2) ?? a)]);
      // Arithmetic on a literal infinity or NaN is a driver's to simplify.
      const takesLiterals =
        device === "CPU" || type !== "float32" || !["add", "subtract", "multiply"].includes(operator);
      return expectAsInterpreted(type, values, (a, b) => [apply(a, b), ...(takesLiterals ? withLiterals(a) : [])]);
    });

    test.each(targets)("converted to %s", (target) => {
      const inRange = [0, 0.9, 7.5, 2 ** 24 + 2, 2 ** 30, ...(target.endsWith("64") ? [2 ** 32, 3e15, 2 ** 62] : [])];
      const floats = target.startsWith("u") ? inRange : [...inRange, ...inRange.map((value) => -value)];
      return expectAsInterpreted(type, type.startsWith("float") ? floats : values, (a) => [a.convert(target)]);
    });
  });

  test("a literal zero does not swallow a NaN", () =>
    expectAsInterpreted("float32", [0, 2, Infinity, Number.NaN], (a) => [a.like(0).div(a), a.mul(0)]));

  test("a quotient that is a whole number is exact", () => {
    const values = Array.from({ length: 200 }, (_, position) => position + 1);
    return expectAsInterpreted("float32", values, (a, b) => [a.mul(b).floor().div(b).floor()]);
  });
});
