import v8 from "node:v8";
import vm from "node:vm";
import * as tf from "eagerflow";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { runFinalizers } from "../support/finalizers.ts";
import { counted, devices, status, useDevice } from "../support/index.ts";

const { raw } = tf;

describe.each(devices)("%s", (device) => {
  beforeEach(() => useDevice(device));

  test("a tensor copies its values, and so does a read", async () => {
    for (const length of [4, 100_000]) {
      const source = new Float32Array(length).fill(1);
      const x = tf.tensor(source);
      source[0] = 2;
      (await x.data())[1] = 3;
      expect(Array.from((await x.data()).slice(0, 2))).toEqual([1, 1]);
      expect(x.dataSync()[1]).toBe(1);
    }
  });

  test("tidy frees all but what is returned or kept, even when it throws", () => {
    const before = tf.memory();
    let kept: tf.Tensor;
    const { results } = tf.tidy(() => {
      kept = tf.keep(tf.tensor([1, 2]));
      return { results: [raw.Neg({ x: raw.Neg({ x: kept }) })] };
    });
    expect(tf.memory()).toMatchObject({ numTensors: before.numTensors + 2, numBytes: before.numBytes + 16 });
    expect(() => tf.tidy(() => raw.AddV2({ x: raw.Neg({ x: kept }), y: [1, 2, 3] }))).toThrow(
      status("INVALID_ARGUMENT"),
    );
    tf.dispose([results, kept]);
    expect(tf.memory()).toMatchObject({ numTensors: before.numTensors, numBytes: before.numBytes });
  });

  test("scopes refuse a function that returns a promise", () => {
    const refusal = status("INVALID_ARGUMENT", "promise");
    expect(() => tf.tidy(async () => 1)).toThrow(refusal);
    expect(() => tf.device("CPU", async () => 1)).toThrow(refusal);
    expect(() => new tf.GradientTape().record(async () => 1)).toThrow(refusal);
  });

  test("a disposed tensor is refused, but work that was already asked for is not lost", async () => {
    const x = raw.Neg({ x: [1, 2] });
    const y = raw.Neg({ x });
    const reading = x.array();
    x.dispose();
    x.dispose();
    expect(() => raw.Neg({ x })).toThrow(status("INVALID_ARGUMENT", "disposed"));
    await expect(x.data()).rejects.toEqual(status("INVALID_ARGUMENT", "disposed"));
    expect([await reading, await y.array()]).toEqual([
      [-1, -2],
      [1, 2],
    ]);
  });

  test("a tensor or variable that nobody disposes is freed after collection", async () => {
    v8.setFlagsFromString("--expose-gc");
    const collect = vm.runInNewContext("gc");
    const size = 3_000_000;
    const before = tf.memory().numBytes;
    (() => tf.variable(tf.tensor(new Float32Array(size))) && undefined)();
    expect(tf.memory().numBytes).toBeGreaterThanOrEqual(before + 4 * size);
    await vi.waitFor(
      () => {
        collect();
        runFinalizers();
        expect(tf.memory().numBytes).toBeLessThanOrEqual(before);
      },
      { timeout: 30_000 },
    );
  });

  test("scalars need no buffer, and their values change no plan", async () => {
    const x = tf.tensor([1, 2, 3]);
    const scale = (factor) => tf.tidy(() => raw.AddV2({ x: raw.Mul({ x, y: factor }), y: 2 }));
    using first = scale(2);
    await first.data();
    const counts = await counted(async () => {
      using second = scale(5);
      expect(await second.array()).toEqual([7, 12, 17]);
    });
    expect(counts).toMatchObject({ plansCompiled: 0, compiles: 0, dispatches: 1, bytesInUse: 0 });
  });

  test("a shape that depends on values is known after ready, and ops on it wait their turn", async () => {
    const positions = raw.Where({ condition: raw.Greater({ x: [1, -1, 2, 3], y: 0 }) });
    const total = raw.Sum({ input: raw.Neg({ x: positions }), axis: [0, 1] });
    if (device === "GPU") expect(() => positions.shape).toThrow(status("FAILED_PRECONDITION", "ready()"));
    expect((await positions.ready()).shape).toEqual([3, 1]);
    expect(await total.array()).toBe(-5n);
  });

  test("a dtype that the device lacks runs on the CPU, at its own precision", async () => {
    const wide = raw.Cast({ x: raw.Neg({ x: [1, 3] }), DstT: "float64" });
    const thirds = raw.RealDiv({ x: wide, y: 3 });
    expect(await thirds.array()).toEqual([-1 / 3, -1]);
    expect(thirds.device).toMatch(/CPU:0$/);
  });

  test("tensors outlive the context that made them", async () => {
    const x = raw.Neg({ x: [1, 2] });
    for (const other of devices) {
      await useDevice(other);
      expect(await raw.Square({ x }).array()).toEqual([1, 4]);
      expect(await x.to(other).array()).toEqual([-1, -2]);
    }
  });
});

test("bad values are named", () => {
  expect(() => tf.tensor([[1, 2], [3]])).toThrow(status("INVALID_ARGUMENT", "ragged"));
  expect(() => tf.tensor([1, 2, 3], [2, 2])).toThrow(status("INVALID_ARGUMENT", "needs 4 values, not 3"));
  expect(() => tf.tensor([1, null])).toThrow(status("INVALID_ARGUMENT", "Element 1"));
  expect(() => tf.tensor([1], [1], "float")).toThrow(status("INVALID_ARGUMENT", "float is not a dtype"));
  expect(() => raw.Fill({ dims: [100_000, 100_000], value: 0 })).toThrow(status("RESOURCE_EXHAUSTED", "limit"));
  expect(() => raw.MatMul({ a: [[1]], b: [[1]], transposeA: true })).toThrow(status("INVALID_ARGUMENT", "transpose_a"));
});

test("a tensor prints its dtype, shape and aligned values, with long dimensions cut short", () => {
  expect(
    String(
      tf.tensor([
        [1, 2.5],
        [-30, 0.1],
      ]),
    ),
  ).toBe("Tensor float32 [2,2]\n[[  1, 2.5],\n [-30, 0.1]]");
  expect(String(tf.tensor(Int32Array.from({ length: 1000 }, (_, i) => i)))).toContain("[0, 1, 2, ..., 997, 998, 999]");
});
