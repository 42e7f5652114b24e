import * as tf from "eagerflow";
import { defineOp } from "eagerflow/extend";
import { beforeEach, describe, expect, test } from "vitest";
import { devices, status, useDevice } from "../support/index.ts";

function trainer(width: number) {
  const weights = tf.variable(
    tf.tensor(
      Float32Array.from({ length: 300 * width }, (_, at) => Math.sin(at)),
      [300, width],
    ),
  );
  const optimizer = tf.train.adam(0.1);
  const loss = (x: tf.Tensor) => tf.mean(tf.square(tf.matMul(x, weights))) as tf.Scalar;
  const step = tf.function((x: tf.Tensor) => optimizer.minimize(() => loss(x), true, [weights]) as tf.Tensor);
  return { weights, step };
}

const batch = () => tf.tensor(new Float32Array(8 * 300).fill(0.5), [8, 300]);

async function losses(step: (x: tf.Tensor) => tf.Tensor): Promise<unknown[]> {
  using x = batch();
  const values = [];
  for (let count = 0; count < 4; count++) {
    using loss = tf.tidy(() => step(x));
    values.push(await loss.array());
  }
  return values;
}

describe.each(devices)("warmUp on the %s", (device) => {
  beforeEach(() => useDevice(device));

  test("leaves training nothing to compile, and the same course", async () => {
    const { weights, step } = trainer(12);
    const before = await weights.data();
    await step.warmUp(batch());
    expect(await weights.data()).toEqual(before);
    const { compiles } = tf.statistics();
    const warmed = await losses(step);
    expect(tf.statistics().compiles).toBe(compiles);
    expect(step.traceCount).toBe(1);
    expect(warmed).toEqual(await losses(trainer(12).step));
  });

  test("takes specs, nested or from the input signature, and leaks nothing", async () => {
    const scaled = tf.function(({ x }: { x: tf.Tensor }, factor: number) => tf.softmax(x.mul(factor)));
    const declared = tf.function((x: tf.Tensor) => x.sin().cumsum(), { inputSignature: [{ shape: [777] }] });
    const warm = () => Promise.all([scaled.warmUp({ x: { shape: [5, 311] } }, 3), declared.warmUp()]);
    await warm();
    const { numTensors } = tf.memory();
    await warm();
    expect(tf.memory().numTensors).toBe(numTensors);
    const { compiles } = tf.statistics();
    await scaled({ x: tf.tensor(new Float32Array(5 * 311), [5, 311]) }, 3).data();
    await declared(tf.tensor(new Float32Array(777))).data();
    expect(tf.statistics().compiles).toBe(compiles);
  });

  test("leaves a seeded random stream where it was", async () => {
    const draw = tf.function(() => tf.raw.RandomUniform({ shape: [4], dtype: "float32", seed: 1, seed2: 2 }));
    const expected = await draw().array();
    await useDevice(device);
    await draw.warmUp();
    expect(await draw().array()).toEqual(expected);
  });

  test("keeps its assignments apart from calls made meanwhile, even in a loop that waits", async () => {
    const total = tf.variable(tf.zeros([2000]));
    const count = tf.function((limit: tf.Tensor) =>
      tf.whileLoop(
        (x: tf.Tensor) => x.sum().less(limit),
        (x: tf.Tensor) => {
          total.assignAdd(tf.ones([2000]));
          return [x.add(1)];
        },
        [tf.zeros([2000])],
      ),
    );
    const warming = tf.tidy(() => ({ done: count.warmUp(tf.scalar(6000)) })).done;
    count(tf.scalar(4000));
    await warming;
    expect((await total.data())[0]).toBe(2);
  });

  test("reports a failure of its own, which no later read meets", async () => {
    const rows = tf.variable(tf.ones([3, 2000]));
    const update = tf.function((indices: tf.Tensor) => {
      rows.assign(tf.gather(rows, indices.add(tf.scalar(5, "int32")).sum(1)));
    });
    await expect(update.warmUp({ shape: [3, 2000], dtype: "int32" })).rejects.toMatchObject({
      code: "INVALID_ARGUMENT",
    });
    expect((await rows.data())[0]).toBe(1);
  });

  test("refuses what it cannot make up or take back", async () => {
    await expect(tf.function(tf.neg).warmUp({ shape: [-1, 3] })).rejects.toThrow(/every size/);
    const prints = tf.function(() => tf.raw.PrintV2({ input: "a message" }));
    await expect(prints.warmUp()).rejects.toEqual(status("FAILED_PRECONDITION", "PrintV2"));
  });
});

test("a stateful custom op is refused, even if it is named like a harmless one", async () => {
  let tickets = 0;
  const assignTicket = defineOp("AssignTicket", {
    inputs: {},
    outputs: { ticket: "int32" },
    isStateful: true,
    shape: () => [],
    cpu: () => Int32Array.of(tickets++),
  });
  const warming = tf.function(() => assignTicket({})).warmUp();
  await expect(warming).rejects.toEqual(status("FAILED_PRECONDITION", "AssignTicket"));
  expect(tickets).toBe(0);
});
