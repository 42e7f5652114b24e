// What a function computes from its weights alone.
import * as tf from "eagerflow";
import { beforeEach, describe, expect, test } from "vitest";
import { counted, devices, near, useDevice } from "../support/index.ts";
import { made } from "./made.ts";

const LAYERS = 4;

function network() {
  const variances = Array.from({ length: LAYERS }, (_, layer) =>
    tf.tidy(() => tf.variable(made([24], layer + 1).abs())),
  );
  const [weights, scale] = [made([24, 24]), made([24], 5)];
  const body = (x) =>
    variances.reduce((y, variance) => y.matMul(weights).mul(variance.add(0.5).rsqrt().mul(scale)).tanh(), x);
  return { variances, body, owned: [variances, weights, scale] };
}

async function read(call) {
  using result = tf.tidy(call);
  return Array.from(await result.data());
}

describe.each(devices)("%s", (device) => {
  beforeEach(() => useDevice(device));

  test("it runs once for each version of the weights, and its results go with them", async () => {
    const before = tf.memory().numBytesOnDevice;
    const { variances, body, owned } = network();
    const traced = tf.function(body);
    const x = made([30, 24]);
    const settledDispatches = async (call) => {
      const expected = near(await read(() => body(x)));
      for (let repeat = 0; repeat < 4; repeat++) expect(await read(call)).toEqual(expected);
      return (await counted(() => read(call))).dispatches;
    };
    const eager = await settledDispatches(() => body(x));
    expect(await settledDispatches(() => traced(x))).toBeLessThan(eager);
    tf.tidy(() => variances[2].assign(variances[2].add(3)));
    expect(await settledDispatches(() => traced(x))).toBeLessThan(eager);
    traced.dispose();
    tf.dispose([x, owned]);
    expect(tf.memory().numBytesOnDevice).toBeLessThanOrEqual(before);
  });

  test("a result that is overwritten in place is first read as it was", async () => {
    const [left, right, x] = [made([16, 16], 1), made([16, 16], 2), made([4, 16], 3)];
    const body = (input) => {
      const weights = left.matMul(right);
      return input.matMul(weights).matMul(weights.div(weights.abs().max()));
    };
    const traced = tf.function(body);
    const expected = near(await read(() => body(x)), 3);
    for (let repeat = 0; repeat < 6; repeat++) expect(await read(() => traced(x))).toEqual(expected);
  });

  test("gradients still reach those weights", async () => {
    const { variances, body } = network();
    const traced = tf.function(body);
    const x = made([30, 24]);
    for (let repeat = 0; repeat < 4; repeat++) await read(() => traced(x));
    const slopeOf = (forward) =>
      read(() => {
        const tape = new tf.GradientTape();
        return tape.gradient(
          tape.record(() => forward(x).sum()),
          variances[1],
        );
      });
    const expected = near(await slopeOf(body), 3);
    for (let repeat = 0; repeat < 4; repeat++) expect(await slopeOf(traced)).toEqual(expected);
  });

  test("an argument that stays the same is no weight", async () => {
    const traced = tf.function((x, gains) => x.matMul(x).mul(gains.exp()));
    const inputs = [made([24, 24]), made([24])];
    for (let repeat = 0; repeat < 2; repeat++) await read(() => traced(...inputs));
    const counts = [];
    for (let repeat = 0; repeat < 4; repeat++)
      counts.push((await counted(() => read(() => traced(...inputs)))).dispatches);
    expect(new Set(counts).size).toBe(1);
  });
});
