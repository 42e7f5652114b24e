import type { Backend } from "@eagerflow/core/ir";
import { InterpreterBackend } from "@eagerflow/kernels-cpu";
import { expect, test } from "vitest";
import { convolution, type Drawing, depthwise, matMul, permute, reduceAxes, rows } from "../ir/kernels.ts";
import { Sketch } from "../ir/sketch.ts";
import { openBackend } from "./compare.ts";

/** Runs the kernel of `sketch` with a program that was compiled for other sizes. */
function reusing(backend: Backend, program: unknown): Backend {
  const bound = ["upload", "launch", "read", "free"] as const;
  const methods = bound.map((name) => [name, backend[name].bind(backend)]);
  return { ...Object.fromEntries(methods), compile: () => program };
}

/** Odd, so that the first kernel promises no factor that the others lack. */
const SIZES = [3, 5, 4, 16, 17, 67, 130, 601];

test.each<[string, (size: number) => Drawing]>([
  ["a transposition", (size) => permute([size, size + 2], [1, 0])],
  ["sums of rows", (size) => reduceAxes([size, 31 * size], [1])],
  ["sums of columns", (size) => reduceAxes([31 * size, size], [0])],
  ["rows", (size) => rows(size, size + 2, (x) => x.mul(4).div(2).div(2))],
  ["a product", (size) => matMul(1, size, size + 2, size + 4)],
  ["a transposed product", (size) => matMul(1, size, size + 2, size + 4, "tt")],
  ["a convolution", (size) => convolution([1, 7, size, 17], 19)],
  ["a depthwise convolution", (size) => depthwise([1, 5, size, size])],
])("one widened program serves every size: %s", async (_, draw) => {
  const backend = await openBackend(2);
  for (const typical of [3, 601]) {
    const model = new Sketch(true);
    const reused = reusing(backend, backend.compile(model.kernel(draw(typical)(model))));
    for (const size of SIZES) {
      const sketch = new Sketch(true);
      const body = draw(size)(sketch);
      const [[actual], [expected]] = [await sketch.run(reused, body), await sketch.run(new InterpreterBackend(), body)];
      const wrong = actual.findIndex((value: unknown, at: number) => value !== expected[at]);
      expect(wrong, `compiled for ${typical}, run at ${size}`).toBe(-1);
    }
  }
});

test.each<[string, Drawing, number]>([
  ["everything", reduceAxes([9_000_000], [0]), 9_000_000],
  ["rows", reduceAxes([40, 200_000], [1]), 200_000],
  ["columns", reduceAxes([1_000_000, 8], [0]), 1_000_000],
  ["two axes", reduceAxes([700, 33, 400], [0, 2]), 280_000],
])("a long float32 sum keeps its digits: %s", async (_, drawing, count) => {
  const sketch = new Sketch();
  const body = drawing(sketch);
  (sketch.contents[0] as Float32Array).fill(0.1);
  const [sums] = (await sketch.run(await openBackend(1), body)) as Float32Array[];
  // One total that took every term in turn would be off by a hundredth or more.
  for (const sum of sums.slice(4, -3)) expect(Math.abs(sum / (0.1 * count) - 1)).toBeLessThan(2e-5);
});
