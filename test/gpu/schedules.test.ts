import type { Backend } from "@eagerflow/core/ir";
import { InterpreterBackend } from "@eagerflow/kernels-cpu";
import { beforeAll, describe, expect, inject, test } from "vitest";
import {
  convolution,
  copy,
  type Drawing,
  depthwise,
  matMul,
  permute,
  reduceAxes,
  rows,
  scan,
  scatter,
  sort,
} from "../ir/kernels.ts";
import { Sketch } from "../ir/sketch.ts";
import { openAtDefaultLimits } from "./adapters.ts";

const PACKED = ["bool", "int8", "uint8", "int16", "uint16", "float16", "bfloat16"] as const;

const drawings: Record<string, Drawing> = {
  "a short map": copy(5),
  "a map in quads": copy(20_000),
  "a map of odd length": copy(1_100_003),
  "a map to an odd offset": copy(20_000, "float32", 3),
  "a map of int64": copy(20_000, "int64"),
  ...Object.fromEntries(PACKED.map((dtype) => [`${dtype} between other elements`, copy(70, dtype, 3)])),
  ...Object.fromEntries(PACKED.map((dtype) => [`${dtype} in whole words`, copy(20_000, dtype)])),
  "a transposition": permute([132, 200], [1, 0]),
  "a transposition of odd sizes": permute([3, 67, 131], [0, 2, 1]),
  "a permutation with odd rows": permute([61, 70, 63], [1, 0, 2]),
  "sums of short rows": reduceAxes([3000, 9], [1]),
  "sums of rows": reduceAxes([70, 1000], [1]),
  "maxima of odd rows": reduceAxes([33, 777], [1], "max"),
  "sums of columns": reduceAxes([500, 100], [0]),
  "sums of long columns": reduceAxes([30_001, 7], [0]),
  "sums about the middle axis": reduceAxes([50, 6, 70], [0, 2]),
  "a sum of everything": reduceAxes([300_007], [0]),
  "minima of int64": reduceAxes([5, 300], [1], "min", "int64"),
  "short rows": rows(7, 10),
  "rows that fit in registers": rows(37, 1000),
  "odd rows": rows(37, 501),
  "rows that several workgroups share": rows(2, 140_001),
  "long rows": rows(2, 20_000),
  ...Object.fromEntries(
    ["nn", "nt", "tn", "tt"].map((layout) => [`a product, ${layout}`, matMul(2, 68, 40, 36, layout)]),
  ),
  "a product one past its tiles": matMul(1, 129, 33, 65),
  "a product one short of its tiles": matMul(3, 63, 31, 127, "tt"),
  "a product in the largest tiles": matMul(8, 250, 140, 252),
  "the same, transposed": matMul(8, 250, 141, 252, "nt"),
  "a product with a split depth": matMul(1, 20, 4099, 24, "tn"),
  "a vector by a matrix": matMul(1, 1, 700, 260),
  "a matrix by a vector": matMul(1, 260, 700, 1),
  "many small products": matMul(700, 2, 2, 2),
  "a convolution": convolution([2, 9, 11, 8], 20),
  "a convolution of three channels": convolution([1, 17, 19, 3], 9),
  "a filter's gradient": convolution([3, 30, 31, 4], 12, "filter"),
  "a depthwise convolution": depthwise([2, 9, 11, 96]),
  "a large depthwise convolution": depthwise([1, 127, 131, 64]),
  "a scan of columns": scan([40, 30], 0),
  "a scan in three levels": scan([2, 10_001], 1),
  "a scan of long int64 columns": scan([700, 3], 0, "int64"),
  ...Object.fromEntries(
    (["float32", "int32", "int64"] as const).flatMap((dtype) =>
      (["sum", "product", "max"] as const).map((reducer) => [
        `a scatter of ${dtype} by ${reducer}`,
        scatter(300, 3, reducer, dtype),
      ]),
    ),
  ),
  "a scatter of a few": scatter(9, 5, "sum", "float32"),
  "a scatter of bytes": scatter(9, 3, "replace", "int8"),
  "a short sort": sort(3, 100, 100),
  "a long sort": sort(2, 5003, 5003),
  "a top-k of int64": sort(3, 1100, 7, "int64"),
};

describe.runIf(inject("hasGpu"))("at WebGPU's default limits", () => {
  let backend: Backend;
  beforeAll(async () => {
    ({ backend } = await openAtDefaultLimits());
  });

  async function expectAsInterpreted(drawing: Drawing, isWidened: boolean) {
    const sketch = new Sketch(isWidened);
    const body = drawing(sketch);
    const expected = await sketch.run(new InterpreterBackend(), body);
    for (const [output, actual] of (await sketch.run(backend, body)).entries()) {
      const wrong = actual.findIndex((value: unknown, position: number) => value !== expected[output][position]);
      expect(wrong, `output ${output} has ${actual[wrong]} for ${expected[output][wrong]}`).toBe(-1);
    }
  }

  test.each(Object.entries(drawings))("%s", (_, drawing) => expectAsInterpreted(drawing, false));
  test.each(Object.entries(drawings))("%s, widened", (_, drawing) => expectAsInterpreted(drawing, true));

  test("a grid of more than 65,535 workgroups", async () => {
    const length = 256 * 65_535 + 1001;
    const sketch = new Sketch();
    const [output] = await sketch.run(backend, copy(length, "int8")(sketch));
    expect(
      Buffer.compare(new Uint8Array(output.slice(4, -3) as Int8Array), new Uint8Array(sketch.contents[0] as Int8Array)),
    ).toBe(0);
  });
});
