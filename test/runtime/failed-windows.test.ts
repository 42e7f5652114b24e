import { ambient, Context } from "@eagerflow/core/runtime";
import { InterpreterBackend } from "@eagerflow/kernels-cpu";
import * as tf from "eagerflow";
import { expect, test } from "vitest";
import { Engine } from "../../packages/core/src/runtime/engine.ts";
import { near, status } from "../support/index.ts";

/** Runs out of memory after `allowance` allocations, and notices a buffer that is leaked or freed twice. */
class FillingBackend extends InterpreterBackend {
  allowance = Number.POSITIVE_INFINITY;
  held = new Set();

  allocate(dtype, length) {
    if (this.allowance-- <= 0) throw new tf.StatusError("RESOURCE_EXHAUSTED", "The device is full");
    const buffer = super.allocate(dtype, length);
    this.held.add(buffer);
    return buffer;
  }

  upload(_, data) {
    const buffer = data.slice();
    this.held.add(buffer);
    return buffer;
  }

  free(buffer) {
    expect(this.held.delete(buffer)).toBe(true);
  }
}

/** Takes a step, and then one with only `allowance` allocations. Gives the weights before and after the second. */
async function train(allowance) {
  const backend = new FillingBackend();
  ambient.context = new Context({}, new Engine(backend));
  const weights = tf.tidy(() => [1, 2].map((seed) => tf.variable(tf.range(0, 9).mul(seed).sin().reshape([3, 3]))));
  const optimizer = tf.train.momentum(0.1, 0.9);
  const step = async () => {
    using loss = optimizer.minimize(() => weights[0].tanh().matMul(weights[1]).matMul(weights[0]).square().sum(), true);
    await loss.data();
  };
  const read = () => Promise.all(weights.map(async (each) => Array.from(await each.data())));
  await step();
  const before = await read();
  backend.allowance = allowance;
  const failure = await step()
    .then(read)
    .then(
      () => undefined,
      (error) => error,
    );
  backend.allowance = Number.POSITIVE_INFINITY;
  const after = await read();
  await step();
  tf.dispose(weights);
  optimizer.dispose();
  await ambient.context.executor.wait();
  expect(backend.held.size).toBe(0);
  return { failure, before, after };
}

test("wherever a training step runs out of memory, it says so, leaks nothing and loses no variable", async () => {
  const whole = await train(Number.POSITIVE_INFINITY);
  let allowance = 0;
  for (let run = await train(0); run.failure !== undefined; run = await train(++allowance)) {
    expect(run.failure).toEqual(status("RESOURCE_EXHAUSTED", "full"));
    for (const [position, values] of run.after.entries()) {
      expect(values).toBeOneOf([near(whole.before[position]), near(whole.after[position])]);
    }
  }
  expect(allowance).toBeGreaterThan(3);
});
