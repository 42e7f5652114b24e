// Programs that meet WebGPU's limits, through the public API.
import * as tf from "eagerflow";
import { beforeAll, describe, expect, inject, test } from "vitest";
import { type Opened, openAtDefaultLimits } from "./adapters.ts";

describe.runIf(inject("hasGpu"))("at WebGPU's default limits", () => {
  let opened: Opened;
  beforeAll(async () => {
    opened = await openAtDefaultLimits(["subgroups"]);
    await tf.init({ device: "GPU", gpu: opened.gpu });
  });

  const filled = (shape: number[], value: number) =>
    tf.tensor(new Float32Array(shape.reduce((a, b) => a * b)).fill(value), shape);

  /** The distinct values of a result, which must have been computed on the GPU. */
  async function valuesOf(compute: () => tf.Tensor) {
    const { statistics } = opened.backend;
    const before = statistics.dispatches;
    using result = tf.tidy(compute);
    const values = [...new Set<unknown>(await result.data())];
    expect(statistics.dispatches).toBeGreaterThan(before);
    return values;
  }

  test("a batch of 70,000 products", async () => {
    expect(await valuesOf(() => tf.matMul(filled([70_000, 2, 2], 1), filled([70_000, 2, 2], 1)))).toEqual([2]);
  });

  test("a softmax of 70,000 rows", async () => {
    expect(await valuesOf(() => tf.softmax(filled([70_000, 32], 1)))).toEqual([1 / 32]);
  });

  test("one kernel's sums in four types fit its workgroup memory", async () => {
    const x = filled([64, 4096], 1);
    const dtypes = ["float32", "int32", "uint32", "int64"] as const;
    const sums = () => dtypes.map((dtype) => x.cast(dtype).sum(1).cast("float32"));
    expect(await valuesOf(() => tf.addN(sums()))).toEqual([4 * 4096]);
  });

  test("a sum of more tensors than a shader may bind", async () => {
    const terms = () => Array.from({ length: 20 }, (_, position) => filled([2000], position + 1));
    expect(await valuesOf(() => tf.addN(terms()))).toEqual([210]);
    expect(await valuesOf(() => terms().reduce((sum, term) => sum.add(term)))).toEqual([210]);
  });

  test("an empty input leaves nothing of a recycled buffer in the result", async () => {
    await valuesOf(() => filled([2000], 9).neg());
    expect(await valuesOf(() => tf.matMul(tf.zeros([1, 0]), tf.zeros([0, 2000])))).toEqual([0]);
    const padding: [number, number][] = [
      [1, 0],
      [0, 0],
    ];
    expect(await valuesOf(() => tf.pad(tf.zeros([0, 2000]), padding, 7))).toEqual([7]);
  });

  test("200 lengths through a product and a softmax stop compiling within ten", async () => {
    const { statistics } = opened.backend;
    let settled = 0;
    for (let length = 40; length < 240; length++) {
      const scores = () => tf.matMul(filled([length, 32], 1), filled([length, 32], 0.5), false, true);
      const [weight, ...others] = await valuesOf(() => tf.softmax(scores()));
      expect(weight).toBeCloseTo(1 / length, 7);
      expect(others).toEqual([]);
      if (length === 49) settled = statistics.compiles;
    }
    expect(statistics.compiles).toBe(settled);
  });

  test("a lost device rejects the next read", async () => {
    const result = filled([2000], 1).exp();
    opened.device.destroy();
    await expect(result.data()).rejects.toMatchObject({ code: "UNAVAILABLE", message: expect.stringMatching(/lost/) });
  });
});
