import { inspect } from "node:util";
import * as tf from "eagerflow";
import { beforeEach, describe, expect, test } from "vitest";
import { counted, devices, status, useDevice } from "../support/index.ts";

describe.each(devices)("%s", (device) => {
  beforeEach(() => useDevice(device));
  const layer = (x, w) => x.matMul(w).add(1).relu().softmax();
  const LAYER_KERNELS = [
    {
      name: "MatMul+AddV2+Relu",
      device,
      inputShapes: [[24, 32], [32, 40], []],
      outputShapes: [[24, 40]],
      bytesAdded: 4 * 24 * 40,
    },
    { ops: ["Softmax"], device, inputShapes: [[24, 40]] },
  ];

  test("a profile names the ops of each kernel, also for a plan that was cached before it", async () => {
    const [x, w] = [tf.ones([24, 32]), tf.ones([32, 40])];
    await Promise.all([x.data(), w.data()]);
    await tf.tidy(() => layer(x, w)).data();
    const profile = await tf.profile(() => tf.tidy(() => layer(x, w)));
    expect(profile).toMatchObject({ kernels: LAYER_KERNELS, newTensors: 1, newBytes: 4 * 24 * 40 });
    expect(profile.kernelNames).toEqual(["MatMul", "AddV2", "Relu", "Softmax"]);
    expect(profile.kernels.map(({ source }) => source?.includes("@compute") ?? false)).toEqual(
      [0, 1].map(() => device === "GPU"),
    );
    expect(profile.summary()).toContain("MatMul+AddV2+Relu -> [24,40]");
    expect((await profile.result.data())[0]).toBeCloseTo(1 / 40);
  });

  test("a tensor that is stored in pieces counts once", async () => {
    const x = tf.ones([24, 32]);
    await x.data();
    const { kernels } = await tf.profile(() => tf.concat([x, x]));
    expect(kernels).toMatchObject([{ name: "ConcatV2", outputShapes: [[48, 32]], tensorsAdded: 1 }]);
  });

  test("it sees inside a traced function, and the ops that run on the host", async () => {
    const [x, w, traced] = [tf.ones([24, 32]), tf.ones([32, 40]), tf.function(layer)];
    await Promise.all([x.data(), w.data(), traced(x, w).data()]);
    const { kernels } = await tf.profile(async () => {
      await traced(x, w).data();
      return tf.raw.MatrixInverse({ input: [[4]] });
    });
    expect(kernels).toMatchObject([...LAYER_KERNELS, { name: "MatrixInverse", device: "CPU", outputShapes: [[1, 1]] }]);
  });

  test("peakBytes counts what was fused away, peakDeviceBytes does not, and profiles nest", async () => {
    const x = tf.range(0, 100_000);
    await x.data();
    const { numBytes, numBytesOnDevice } = tf.memory();
    const outer = await tf.profile(async () => {
      tf.tidy(() => x.add(1).square().sqrt().neg().sum());
      return tf.profile(() => x.sum());
    });
    expect(outer.peakBytes - numBytes).toBeGreaterThan(1_500_000);
    expect(outer.peakDeviceBytes - numBytesOnDevice).toBeLessThan(400_000);
    expect(outer.result.peakBytes - numBytes).toBeLessThan(100);
    expect([outer.kernels.length, outer.result.kernels.length]).toEqual([2, 1]);
  });

  test("the trace has a slice for each kernel, and no two of one device overlap", async () => {
    const [x, w] = [tf.ones([24, 32]), tf.ones([32, 40])];
    const profile = await tf.profile(() => [0, 1, 2].map((shift) => tf.tidy(() => layer(x.add(shift), w))));
    const slices = JSON.parse(profile.trace()).traceEvents.filter(({ args }) => args?.ops);
    expect(slices.map(({ name }) => name)).toEqual(profile.kernels.map(({ name }) => name));
    for (const [position, { ph, ts, dur }] of slices.entries()) {
      expect([ph, dur >= 0, ts + dur <= (slices[position + 1]?.ts ?? Infinity)]).toEqual(["X", true, true]);
    }
  });

  test("time gives figures, and a function's own error ends the profile", async () => {
    const times = await tf.time(() => tf.range(0, 1000).square());
    expect(times).toEqual({ wallMs: expect.any(Number), kernelMs: expect.any(Number), compileMs: expect.any(Number) });
    await expect(tf.profile(() => tf.add([1, 2], [1, 2, 3]))).rejects.toEqual(status("INVALID_ARGUMENT", "AddV2"));
    await expect(tf.time(5)).rejects.toEqual(status("INVALID_ARGUMENT", "function"));
    expect((await tf.profile(() => undefined)).kernels).toEqual([]);
  });

  test("console.log shows the values that need no waiting, and otherwise why not", async () => {
    const x = tf.range(0, 3).add(1);
    if (device === "GPU") expect(inspect(x)).toMatch(/^Tensor float32 \[3\] \(not read.*t\.print/);
    await x.data();
    expect(inspect(x)).toBe("Tensor float32 [3]\n[1, 2, 3]");
    expect(inspect({ loss: tf.scalar(0.5) })).toBe("{ loss: Tensor float32 [] 0.5 }");
    x.dispose();
    expect(inspect(x)).toMatch(/^Tensor float32 \[3\] .*disposed/);
  });

  test.runIf(device === "GPU")("console.log of a pending tensor gives what is known", async () => {
    const positions = tf.raw.Where({ condition: tf.range(0, 9).greater(1) });
    expect(inspect(positions)).toMatch(/^Tensor int64 \[\?,1\] .*on their way/);
    await positions.ready();
    expect(await counted(() => inspect(positions))).toMatchObject({ dispatches: 0 });
  });
});

test("console.log stays short for huge tensors, and shows a variable in a trace as it is", async () => {
  await useDevice("CPU");
  for (const huge of [tf.ones(Array(12).fill(3)), tf.ones([2 ** 24], "float16"), tf.tensor("a".repeat(1e6))]) {
    expect(inspect(huge).length).toBeLessThan(8000);
  }
  const weights = tf.variable([1, 2]);
  const logged: string[] = [];
  tf.function((x) => {
    logged.push(inspect(x), inspect(weights));
    return x;
  })(weights.add(1));
  expect(logged).toEqual([expect.stringContaining("symbolic"), "Tensor float32 [2]\n[1, 2]"]);
});

test("TensorFlow.js's flags can be set and read", () => {
  tf.env().set("WEBGL_PACK", true);
  expect([tf.env().getBool("WEBGL_PACK"), tf.env().getBool("DEBUG")]).toEqual([true, false]);
});
