import * as tf from "eagerflow";
import { beforeEach, describe, expect, test } from "vitest";
import { devices, near, status, useDevice } from "../support/index.ts";

describe.each(devices)("%s", (device) => {
  beforeEach(() => useDevice(device));

  test("the result has the structure of the sources, with null where unconnected", async () => {
    const [x, unused] = [tf.tensor([1, 2]), tf.tensor(1)];
    const [w, frozen] = [tf.variable([3, 4]), tf.variable([1, 1], false)];
    const tape = new tf.GradientTape();
    tape.watch([x, unused]);
    const y = tape.record(() => x.mul(w).mul(frozen).add(x));
    w.assign([0, 0]);
    const gradients = tape.gradient(y, { x, rest: [w, frozen, unused] }, { outputGradients: tf.tensor([1, 10]) });
    expect([await gradients.x.array(), await gradients.rest[0].array()]).toEqual([
      [4, 50],
      [1, 20],
    ]);
    expect(gradients.rest.slice(1)).toEqual([null, null]);
    expect(() => tape.gradient(y, x)).toThrow(status("FAILED_PRECONDITION", "persistent"));
  });

  test("derivatives nest to any order, also through an op's own output", async () => {
    const third = tf.grad(tf.grad(tf.grad((x) => x.pow(4))))([2]);
    expect(await third.array()).toEqual(near([48], 3));
    expect(
      await tf
        .grad(tf.grad((x) => x.mul(x.tanh())))([0.5])
        .array(),
    ).toEqual(near([1.2094644]));
  });

  test("a tape holds only the values that gradients read, and only until it is used", async () => {
    const x = tf.tensor(new Float32Array(1000));
    const before = tf.memory();
    const tape = new tf.GradientTape();
    tape.watch(x);
    const y = tape.record(() => tf.tidy(() => x.add(x).neg().sub(x).exp().sum()));
    expect(tf.memory().numBytes - before.numBytes).toBeLessThan(4000 + 64);
    tf.dispose([tape.gradient(y, x), y]);
    expect(tf.memory()).toMatchObject({ numTensors: before.numTensors, numBytes: before.numBytes });
  });

  test("a persistent tape serves several gradients", async () => {
    const x = tf.tensor(3);
    using tape = new tf.GradientTape({ persistent: true });
    tape.watch(x);
    const square = tape.record(() => x.mul(x));
    const cube = tape.record(() => square.mul(x));
    const slopes = [tape.gradient(square, x), tape.gradient(cube, x), tape.gradient(cube, square)];
    expect(await Promise.all(slopes.map((slope) => slope.array()))).toEqual([6, 27, 3]);
  });

  test("customGrad replaces the first derivative, and the second goes through what it saved", async () => {
    const doubledSlope = tf.customGrad((x, save) => {
      const y = x.exp();
      save([y]);
      return { value: y, gradFunc: (dy, [saved]) => dy.mul(saved).mul(2) };
    });
    expect(await tf.grad(doubledSlope)([0]).array()).toEqual(near([2]));
    expect(await tf.grad(tf.grad(doubledSlope))([1]).array()).toEqual(near([2 * Math.E]));
    const misshapen = tf.customGrad((x) => ({ value: x, gradFunc: () => tf.tensor([1, 2]) }));
    expect(() => tf.grad(misshapen)([1])).toThrow(status("INVALID_ARGUMENT", "[2]"));
  });

  test("forward mode nests with itself and with tapes, in either order", async () => {
    const [x, direction] = [tf.tensor([1, 2]), tf.tensor([1, 10])];
    const cube = (value) => value.mul(value).mul(value);
    const slope = (value) => tf.jvp(cube, value, direction)[1];
    expect(await slope(x).array()).toEqual([3, 120]);
    expect(await tf.jvp(slope, x, direction)[1].array()).toEqual([6, 1200]);
    expect(await tf.grad(slope)(x).array()).toEqual([6, 120]);
    expect(await tf.hvp((value) => cube(value).sum(), x, direction).array()).toEqual([6, 120]);
    expect(await tf.jvp(tf.stopGradient, x, direction)[1].array()).toEqual([0, 0]);
  });

  test("an accumulator follows variables, and drops a tangent with its tensor", async () => {
    const w = tf.variable(new Float32Array(100).fill(1));
    using accumulator = new tf.ForwardAccumulator(w, tf.onesLike(w));
    const before = tf.memory().numBytes;
    let y = tf.zerosLike(w);
    for (let step = 0; step < 200; step++) {
      using previous = y;
      y = accumulator.record(() => previous.add(w));
    }
    expect(tf.memory().numBytes - before).toBeLessThan(40 * 400);
    expect((await accumulator.jvp(y).data())[0]).toBe(200);
  });

  test("Jacobians and Hessians", async () => {
    const matrix = tf.tensor([
      [1, 2, 3],
      [4, 5, 6],
    ]);
    const jacobian = tf.jacobian((x) => matrix.mul(x).sum(1))([7, 8, 9]);
    expect(await jacobian.array()).toEqual(await matrix.array());
    expect(
      await tf
        .hessian((x) => x.sum().square().add(x.square().sum()))([1, 2])
        .array(),
    ).toEqual([
      [4, 2],
      [2, 4],
    ]);
  });

  test("recomputeGrad keeps less, and replays the same random numbers, variables and captures", async () => {
    const x = tf.ones([1000]);
    const captured = tf.tensor(2);
    const w = tf.variable(3);
    const identity = tf.customGrad((value) => ({ value, gradFunc: (dy) => dy }));
    const block = tf.recomputeGrad((input) =>
      identity(input.mul(tf.randomUniform([1000])))
        .mul(w)
        .mul(captured)
        .square()
        .sqrt(),
    );
    const before = tf.memory();
    const tape = new tf.GradientTape();
    tape.watch([x, captured]);
    const y = tape.record(() => block(x));
    // The output, the random numbers and the custom value; a plain tape would hold five such tensors.
    expect(tf.memory().numBytes - before.numBytes).toBeLessThan(4 * 4000);
    w.assign(100);
    const gradients = tape.gradient(y, [x, w, captured]);
    const values = Array.from(await y.data());
    const total = values.reduce((sum, value) => sum + value);
    expect(await gradients[0].array()).toEqual(near(values));
    expect([await gradients[1].array(), await gradients[2].array()]).toEqual(near([total / 3, total / 2], 1));
    tf.dispose([gradients, y]);
    expect(tf.memory().numTensors).toBe(before.numTensors);
    expect(
      await tf
        .grad(tf.grad(tf.recomputeGrad((value) => value.pow(3))))([2])
        .array(),
    ).toEqual(near([12]));
  });
});
