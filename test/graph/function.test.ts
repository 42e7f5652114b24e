import * as tf from "eagerflow";
import { beforeEach, describe, expect, test } from "vitest";
import { counted, devices, near, status, useDevice } from "../support/index.ts";

const pattern = (shape, seed) =>
  tf.tidy(() =>
    tf
      .range(0, shape[0] * shape[1])
      .mul(seed)
      .sin()
      .reshape(shape),
  );

describe.each(devices)("%s", (device) => {
  beforeEach(() => useDevice(device));

  test("tensors go in and come out in a Map", async () => {
    const double = tf.function((given) => new Map([["y", given.get("x").mul(2)]]));
    const inputs = new Map();
    for (const value of [1, 5]) {
      expect(
        await double(inputs.set("x", tf.tensor(value)))
          .get("y")
          .array(),
      ).toBe(2 * value);
    }
    expect(double.traceCount).toBe(1);
  });

  test("a traced step trains just the variables that are trainable at its call", async () => {
    const [first, second] = [1, 1].map((value) => tf.variable(tf.scalar(value)));
    const optimizer = tf.train.sgd(1);
    const step = tf.function(() => optimizer.minimize(() => first.add(second)));
    for (const isFrozen of [true, false, true, false, false]) {
      first.trainable = !isFrozen;
      step();
    }
    expect([await first.array(), await second.array(), step.traceCount]).toEqual([-2, -4, 2]);
  });

  test("tensors are keyed by dtype and shape, the rest by value, and structures are kept", async () => {
    const f = tf.function(({ x, rest: [y] }, scale) => ({ total: [x.add(y).mul(scale)], x, label: "sum", none: null }));
    const call = (values, scale) => f({ x: tf.tensor(values), rest: [tf.tensor(1)] }, scale);
    call([0, 0], 2);
    const { total, x, ...others } = call([1, 2], 2);
    expect([await total[0].array(), await x.array(), others]).toEqual([[4, 6], [1, 2], { label: "sum", none: null }]);
    expect(f.traceCount).toBe(1);
    expect([await call([1], 2).total[0].array(), await call([1], 3).total[0].array(), f.traceCount]).toEqual([
      [4],
      [6],
      3,
    ]);
  });

  test("one trace serves every shape that fits a signature", async () => {
    const f = tf.function(
      (x) =>
        tf
          .grad((y) => y.mean(0).square().sum())(x)
          .reshape([-1, x.shape[1]]),
      {
        inputSignature: [{ shape: [-1, 2] }],
      },
    );
    expect(await f(tf.tensor([[1, 2]])).array()).toEqual([[2, 4]]);
    expect(
      await f(
        tf.tensor([
          [1, 2],
          [3, 4],
        ]),
      ).array(),
    ).toEqual([
      [2, 3],
      [2, 3],
    ]);
    expect(f.traceCount).toBe(1);
    expect(() => f(tf.tensor([1, 2]))).toThrow(status("INVALID_ARGUMENT", "must be float32 [?,2]"));
    const peeks = tf.function((x) => x.div(x.shape[0]), { inputSignature: [{ shape: [-1] }] });
    expect(() => peeks(tf.tensor([1]))).toThrow(status("FAILED_PRECONDITION", "[?]"));
  });

  test("variables are read and assigned in program order, and new ones are initialised once", async () => {
    const state = {};
    const f = tf.function((x) => {
      state.total ??= tf.variable(x.mul(10));
      const before = state.total.add(0);
      state.total.assignAdd(x);
      return [before, state.total];
    });
    const call = (value) => Promise.all(f(tf.tensor(value)).map((each) => each.array()));
    expect([await call(1), await call(2)]).toEqual([
      [10, 11],
      [11, 13],
    ]);
    state.total.assign(0);
    expect(await call(5)).toEqual([0, 5]);
  });

  test("dispose frees all that a trace holds, and queued work still finishes", async () => {
    const x = tf.ones([300]);
    await x.data();
    const before = tf.memory().numBytes;
    const f = tf.function((value) =>
      value
        .add(tf.range(0, 300, 1, "int32").mod(tf.scalar(2, "int32")).toFloat())
        .mul(3)
        .sum(),
    );
    const y = f(x);
    f.dispose();
    expect(await y.array()).toBe(1350);
    y.dispose();
    expect(tf.memory().numBytes).toBe(before);
  });

  test("a trace that fails lets go of what it captured", () => {
    const before = tf.memory().numBytes;
    const captured = tf.tensor(new Float32Array(100_000));
    const failing = tf.function(() => captured.neg().reshape([7]));
    expect(failing).toThrow(status("INVALID_ARGUMENT", "7"));
    captured.dispose();
    expect(tf.memory().numBytes).toBeLessThanOrEqual(before);
  });

  test("random ops give new numbers at each call", async () => {
    const f = tf.function(() => tf.randomUniform([4]).add(1).mul(2).neg());
    expect(await f().array()).not.toEqual(await f().array());
  });

  test("tapes see through it, to arguments, captures, variables and custom gradients", async () => {
    const [x, captured, w] = [tf.tensor(2), tf.tensor(3), tf.variable(5)];
    const tripled = tf.customGrad((value) => ({ value, gradFunc: (dy) => dy.mul(3) }));
    const inner = tf.function((value) => tripled(value).mul(captured));
    const f = tf.function((value) => inner(value).mul(w));
    f(x);
    const tape = new tf.GradientTape();
    tape.watch([x, captured]);
    const gradients = tape.gradient(
      tape.record(() => f(x)),
      [x, captured, w],
    );
    expect(await Promise.all(gradients.map((each) => each.array()))).toEqual([45, 10, 6]);
    expect(
      await tf
        .grad(tf.grad(tf.function((value) => value.pow(3))))(x)
        .array(),
    ).toBeCloseTo(12, 4);
  });

  test.each([
    ["conv2dTranspose", (x) => tf.conv2dTranspose(x, tf.ones([2, 2, 1, 1]), [-1, 4, 4, 1], 2, "same"), [4, 4, 1]],
    ["dropout", (x) => tf.dropout(x, 0.5, [null, 1, null, 1], 3), [2, 2, 1]],
    ["dropout of a vector", (x) => tf.dropout(x.sum([1, 2, 3]), 0.5, [null], 3), []],
    ["dropout of all or nothing", (x) => tf.dropout(x, 0.5, [1], 3), [2, 2, 1]],
    ["a dilated pool", (x) => tf.pool(x, 2, "max", "same", 2), [2, 2, 1]],
    ["a padded rfft", (x) => tf.spectral.rfft(x, 4).abs(), [2, 2, 3]],
    ["frame", (x) => tf.signal.frame(x.reshape([-1]), 3, 4), [3]],
  ])("%s follows the batch size under a signature", async (_, body, rowShape) => {
    const traced = tf.function(body, { inputSignature: [{ shape: [-1, 2, 2, 1] }] });
    for (const batch of [1, 3]) {
      const x = pattern([batch, 4], 1).reshape([batch, 2, 2, 1]);
      const found = await traced(x).ready();
      expect(found.shape).toEqual([batch, ...rowShape]);
      expect([...(await found.data())]).toEqual(near([...(await body(x).data())]));
    }
  });

  test("a TensorArray is taken and given as a tensor is", async () => {
    const bump = tf.function((array) => array.write(0, array.read(0).add(1)));
    const bumped = bump(bump(bump(tf.TensorArray.unstack([1, 5]))));
    expect(await bumped.stack().array()).toEqual([4, 5]);
    expect(bump.traceCount).toBeLessThan(3);
  });

  test("arguments that only look alike get traces of their own", async () => {
    const sizeOf = tf.function((resource) => tf.raw.ReadVariableOp({ resource, dtype: "float32" }).size);
    expect([[1], [1, 2]].map((values) => sizeOf(tf.variable(values).handle))).toEqual([1, 2]);
    const inverse = tf.function((values) => 1 / values[0]);
    expect([0, -0].map((zero) => inverse(Float32Array.of(zero)))).toEqual([Infinity, -Infinity]);
  });

  test("a device named inside holds, whichever was around the first call", () => {
    const f = tf.function((x) => tf.device("CPU", () => x.neg()));
    tf.device("CPU", () => f(tf.tensor(1)));
    expect(f(tf.tensor(1)).device).toContain("CPU");
  });

  test.each([[{ shape: [1] }], [[null]], [[{ shape: [null, 2] }]]])("the signature %j is refused", (inputSignature) => {
    expect(() => tf.function((x) => x, { inputSignature })).toThrow(status("INVALID_ARGUMENT", "{ shape, dtype }"));
  });

  test("a symbolic tensor cannot be read, nor used after its trace", () => {
    expect(() => tf.function((x) => x.dataSync())(tf.tensor(1))).toThrow(status("FAILED_PRECONDITION", "symbolic"));
    const leaked = [];
    tf.function((x) => leaked.push(tf.keep(x.neg())))(tf.tensor(1));
    expect(() => leaked[0].neg()).toThrow(status("FAILED_PRECONDITION", "symbolic"));
  });

  test("a bad index inside fails the result", async () => {
    const f = tf.function((indices) =>
      tf
        .gather(tf.tensor([1, 2]).neg().abs(), indices.toInt())
        .add(1)
        .neg()
        .abs(),
    );
    await expect((async () => f(tf.tensor([5]).abs()).data())()).rejects.toEqual(status("INVALID_ARGUMENT", "5"));
    expect(await f(tf.tensor([1])).array()).toEqual([3]);
  });

  test("a training step gives eager's losses with a changing rate and batch size, and then costs nothing new", async () => {
    const trainer = (wrap) => {
      const [hidden, output] = [tf.variable(pattern([6, 8], 1)), tf.variable(pattern([8, 3], 2))];
      const optimizer = tf.train.adam(0.01);
      const loss = (x, y) => tf.losses.softmaxCrossEntropy(y, x.matMul(hidden).tanh().matMul(output));
      const step = wrap((x, y) => optimizer.minimize(() => loss(x, y), true));
      return async (number, batch) => {
        optimizer.learningRate = 0.01 / (1 + number);
        using result = tf.tidy(() => step(pattern([batch, 6], 3), pattern([batch, 3], 4).softmax()));
        return await result.array();
      };
    };
    const [eager, traced] = [trainer((body) => body), trainer(tf.function)];
    const losses = [[], []];
    for (let number = 0; number < 30; number++) {
      losses[0].push(await eager(number, 4 + (number % 3)));
      losses[1].push(await traced(number, 4 + (number % 3)));
    }
    expect(losses[1]).toEqual(near(losses[0]));
    expect(losses[1][29]).toBeLessThan(losses[1][2]);
    for (let number = 0; number < 20; number++) await traced(number, 4);
    const before = tf.memory().numTensors;
    expect(await counted(() => traced(7, 4))).toMatchObject({ plansCompiled: 0, compiles: 0, buffersCreated: 0 });
    expect(tf.memory().numTensors).toBeLessThanOrEqual(before);
  });
});
