// What TensorFlow.js's own tests cannot cover: other dtypes, our additions, and the completeness of the names.
import { readdirSync, readFileSync } from "node:fs";
import * as tfjs from "@tensorflow/tfjs-core";
import * as tf from "eagerflow";
import { describe, expect, test } from "vitest";
import { devices, near, status, useDevice } from "../support/index.ts";

const guide = readFileSync(new URL("../../docs/from-tensorflow-js.md", import.meta.url), "utf8");

test("each function of TensorFlow.js is here, or the guide names it", () => {
  const absent = (theirs, ours) => Object.keys(theirs).filter((name) => /^[a-z]/.test(name) && !(name in ours));
  expect(absent(tfjs, tf).filter((name) => !guide.includes(`\`${name}\``) && name !== "default")).toEqual([]);
  const [theirs, ours] = [{ ...tfjs }, { ...tf }];
  for (const name of ["fused", "image", "linalg", "losses", "math", "signal", "sparse", "spectral", "string"]) {
    expect(absent(theirs[name], ours[name])).toEqual([]);
  }
});

test("each chained method of TensorFlow.js is here", () => {
  const folder = new URL("../../node_modules/@tensorflow/tfjs-core/dist/public/chained_ops/", import.meta.url);
  const sources = readdirSync(folder)
    .filter((file) => file.endsWith(".js"))
    .map((file) => readFileSync(new URL(file, folder), "utf8"));
  const names = sources.flatMap((source) => source.match(/prototype\.(\w+) =/)?.[1] ?? []);
  expect(names.length).toBeGreaterThan(100);
  expect(names.filter((name) => !(name in tf.Tensor.prototype))).toEqual([]);
});

describe("promotion", () => {
  const one = (dtype) => tf.ones([], dtype);

  test.each([
    ["int32", 2, "float32"],
    ["float16", 0.5, "float16"],
    ["float64", 0.1, "float64"],
    ["int64", 2, "int64"],
    ["uint8", 2, "uint8"],
    ["uint8", 0.5, "float32"],
    ["uint8", -1, "float32"],
    ["complex128", 0.1, "complex128"],
  ])("%s with the number %d is %s", (dtype, number, expected) => {
    expect([one(dtype).mul(number).dtype, tf.mul(number, one(dtype)).dtype]).toEqual([expected, expected]);
  });

  test.each([
    ["int8", "int32", "int32"],
    ["uint8", "int16", "int16"],
    ["float16", "float32", "float32"],
    ["float64", "complex64", "complex128"],
  ])("%s with %s is %s", (a, b, expected) => {
    expect(one(a).add(one(b)).dtype).toBe(expected);
  });

  test.each([
    ["float16", "bfloat16"],
    ["int32", "uint32"],
    ["int8", "uint64"],
  ])("%s with %s is refused", (a, b) => {
    expect(() => one(a).add(one(b))).toThrow(status("INVALID_ARGUMENT", "no common dtype"));
  });

  test("wide dtypes lose no digits", () => {
    expect(tf.zeros([], "float64").add(0.1).arraySync()).toBe(0.1);
    expect(
      tf
        .scalar(2n ** 60n)
        .add(1)
        .arraySync(),
    ).toBe(2n ** 60n + 1n);
    expect(tf.tensor([5n, -5n]).clipByValue(0, Infinity).arraySync()).toEqual([5n, 0n]);
  });

  test("narrow integers are summed and averaged without wrapping", () => {
    const pixels = tf.fill([4], 200, "uint8");
    expect([pixels.sum().arraySync(), pixels.mean().arraySync()]).toEqual([800, 200]);
  });

  test("a fraction is no size", () => {
    const x = tf.ones([4]);
    for (const call of [() => x.reshape([2.5, 2]), () => x.slice(0.5, 2), () => tf.zeros([1.5])]) {
      expect(call).toThrow(status("INVALID_ARGUMENT"));
    }
  });
});

test("softmax takes any axis, and einsum any number of operands", () => {
  expect(
    tf
      .softmax(
        [
          [0, 1],
          [Math.log(3), 1],
        ],
        0,
      )
      .arraySync(),
  ).toEqual([near([0.25, 0.5]), near([0.75, 0.5])]);
  expect(
    tf
      .einsum(
        "i,ij,j->",
        [1, 2],
        [
          [1, 0],
          [0, 3],
        ],
        [4, 5],
      )
      .arraySync(),
  ).toBe(34);
});

test("logSumExp survives infinities", () => {
  expect(
    tf
      .logSumExp(
        [
          [-Infinity, -Infinity],
          [Infinity, 0],
          [1000, -Infinity],
        ],
        1,
      )
      .arraySync(),
  ).toEqual([-Infinity, Infinity, 1000]);
});

test("centred RMSProp stays finite where the gradient is zero", () => {
  const weights = tf.variable([1]);
  tf.train.rmsprop(0.1, 0.9, 0, null, true).applyGradients([{ variable: weights, tensor: tf.zeros([1]) }]);
  expect(weights.arraySync()).toEqual([1]);
});

test("a seed fixes the samples on every device, and without one they differ", async () => {
  const draws = [
    (seed) => tf.randomNormal([64], 0, 1, "float32", seed),
    (seed) => tf.truncatedNormal([64], 0, 1, "float32", seed),
    (seed) => tf.randomUniform([64], 0, 1, "float32", seed),
    (seed) => tf.randomUniformInt([64], 0, 99, seed),
    (seed) => tf.randomGamma([64], 2, 1, "float32", seed),
    (seed) => tf.multinomial([1, 1, 1], 64, seed),
  ];
  for (const draw of draws) {
    await useDevice("CPU");
    const expected = near(await draw(0.25).array(), 3);
    expect(await draw(0.5).array()).not.toEqual(expected);
    expect(await draw().array()).not.toEqual(await draw().array());
    for (const device of devices) {
      await useDevice(device);
      expect(await draw(0.25).array()).toEqual(expected);
    }
  }
});

test("ready keeps the backend that was chosen", async () => {
  const chosen = tf.setBackend("wasm");
  await tf.ready();
  const context = tf.currentContext();
  await tf.ready();
  expect([await chosen, tf.getBackend(), tf.currentContext() === context]).toEqual([true, "cpu", true]);
  await expect(tf.setBackend("abacus")).rejects.toEqual(status("INVALID_ARGUMENT", "abacus"));
});

test("the engine's scopes last across an await", async () => {
  const before = tf.memory().numTensors;
  tf.engine().startScope();
  const first = tf.ones([2]);
  await tf.nextFrame();
  const result = first.add(first);
  tf.engine().endScope(result);
  expect([first.isDisposed, await result.array(), tf.memory().numTensors]).toEqual([true, [2, 2], before + 1]);
  expect(() => tf.engine().endScope()).toThrow(status("INVALID_ARGUMENT", "endScope"));
});

test("shuffleCombo keeps pairs together", () => {
  const keys = [...tf.util.createShuffledIndices(50)];
  const doubles = keys.map((key) => 2 * key);
  const before = [...keys];
  tf.util.shuffleCombo(keys, doubles);
  expect(keys).not.toEqual(before);
  expect([new Set(keys).size, doubles]).toEqual([50, keys.map((key) => 2 * key)]);
});
