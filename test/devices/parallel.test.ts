import * as tf from "eagerflow";
import { beforeEach, describe, expect, test } from "vitest";
import { devices, status, useDevice } from "../support/index.ts";
import { BoxingDevice } from "./boxing-device.ts";
import { createNetwork, distance, trainAlone, trainInParallel } from "./training.ts";

describe.each(devices)("beside the %s", (local) => {
  let parallel: tf.ParallelDevice;
  let names: string[];
  const packed = (...values) => parallel.pack(values.map((each) => tf.tensor(each)));
  beforeEach(async () => {
    (await useDevice(local)).ensureCpus(3);
    names = ["CPU:1", "CPU:2", `${local}:0`];
    parallel = await tf.parallelDevice(names);
  });

  test("an op runs on each component, and a plain input is replicated", async () => {
    const y = packed([1], [2], [3]).mul(tf.tensor([1, 10]));
    expect([y.device, y.shape]).toEqual([parallel.name, [2]]);
    expect(parallel.unpack(y).map(({ device }) => device.split("device:")[1])).toEqual(names);
    expect((await parallel.arrays(y)).flat()).toEqual([1, 10, 2, 20, 3, 30]);
    expect(String(y)).toMatch(/CPU:1: \[2\] \[1, 10\]; CPU:2: \[2\] \[2, 20\]/);
    await expect(y.data()).rejects.toEqual(status("UNIMPLEMENTED", "unpack"));
    expect(() => y.to("CPU")).toThrow(status("UNIMPLEMENTED", "unpack"));
  });

  test("shapes are compared only when they are asked for", async () => {
    const rows = parallel.split(tf.range(0, 14).reshape([7, 2])).add(1);
    expect(rows.partialShape).toEqual([-1, 2]);
    expect(() => rows.shape).toThrow(status("INVALID_ARGUMENT", "no one shape"));
    expect(await parallel.arrays(rows.mean())).toEqual([3.5, 8.5, 12.5]);
    expect([...(await parallel.gather(rows).data())]).toEqual(Array.from({ length: 14 }, (_, index) => index + 1));
    const found = tf.raw.Where({ condition: packed([true, true], [false, true], [false, false]) });
    expect(await parallel.arrays(found)).toEqual([[[0n], [1n]], [[1n]], []]);
  });

  test("collectives", async () => {
    const x = packed([1, 6], [2, 4], [3, 2]);
    const expected = { sum: [6, 12], mean: [2, 4], prod: [6, 48], min: [1, 2], max: [3, 6] };
    for (const [reduction, values] of Object.entries(expected)) {
      expect(await parallel.arrays(parallel.allReduce(x, reduction))).toEqual([values, values, values]);
    }
    expect((await parallel.arrays(parallel.broadcast(x, 2))).flat()).toEqual([3, 2, 3, 2, 3, 2]);
    expect((await parallel.arrays(parallel.allGather(x)))[1]).toEqual([1, 6, 2, 4, 3, 2]);

    const large = tf.range(0, 70_001).reshape([1, -1]);
    const sum = parallel.allReduce(parallel.pack([large, large.mul(2), large.mul(3)]));
    expect(await parallel.arrays(sum.sub(large.mul(6)).abs().max())).toEqual([0, 0, 0]);
    expect(sum.shape).toEqual([1, 70_001]);
  });

  test("gradients flow through packing, collectives and traced functions", async () => {
    const f = (x) => parallel.unpack(parallel.allReduce(parallel.split(x).square().sum()))[1];
    const x = tf.tensor([1, 2, 3, 4, 5, 6]);
    for (const each of [f, tf.function(f)]) {
      expect(await each(x).array()).toBe(91);
      expect(await tf.grad(each)(x).array()).toEqual([2, 4, 6, 8, 10, 12]);
    }
    const spread = (y) => parallel.gather(parallel.broadcast(y).mul(packed([1], [2], [3]))).sum();
    expect(
      await tf
        .grad(spread)(tf.tensor([5]))
        .array(),
    ).toEqual([6]);
  });

  test("a variable has a component on each device, even one with a shared name", async () => {
    const counts = tf.variable(packed(1, 2, 3));
    tf.function(() => void counts.assignAdd(counts))();
    expect(await parallel.arrays(counts)).toEqual([2, 4, 6]);
    const resource = tf.device(parallel, () => tf.raw.VarHandleOp({ dtype: "float32", shape: [], shared_name: "v" }));
    tf.raw.AssignVariableOp({ resource, value: packed(7, 8, 9) });
    expect(await parallel.arrays(tf.raw.ReadVariableOp({ resource, dtype: "float32" }))).toEqual([7, 8, 9]);
  });

  test("a failure on one device names it, stops the rest and leaks nothing", async () => {
    const [first, last] = [new BoxingDevice(), new BoxingDevice()];
    using three = await tf.parallelDevice([first, "CPU:1", last]);
    const gather = () => {
      const indices = three.pack([0, 9, 0].map((index) => tf.tensor([index], [1], "int32")));
      tf.raw.Gather({ params: tf.tensor([1, 2]), indices });
    };
    expect(() => tf.tidy(gather)).toThrow(status("INVALID_ARGUMENT", "CPU:1"));
    expect([first.log.includes("Gather"), last.log.includes("Gather"), first.boxes]).toEqual([true, false, 0]);
  });

  test("all tasks start before any is joined, and one that fails cancels the rest", async () => {
    const started = [];
    const work = parallel.start(async (device, index) => tf.scalar(started.push(index)).to(device));
    expect(started).toEqual([0, 1, 2]);
    expect(await parallel.arrays(parallel.pack(await work.join()))).toEqual([1, 2, 3]);

    const made = [];
    const waitForAbort = (signal) => new Promise((resolve) => signal.addEventListener("abort", resolve));
    const failing = parallel.start(async (_, index, signal) => {
      await (index === 1 ? Promise.reject(new tf.StatusError("DATA_LOSS", "bad shard")) : waitForAbort(signal));
      return made[made.push(tf.scalar(1)) - 1];
    });
    await expect(failing.join()).rejects.toEqual(status("DATA_LOSS", "CPU:2"));
    await expect.poll(() => made.map(({ isDisposed }) => isDisposed)).toEqual([true, true]);

    const endless = parallel.start(() => new Promise(() => undefined));
    endless.cancel();
    await expect(endless.join()).rejects.toEqual(status("CANCELLED", "cancelled"));
  });

  test("bad arguments are refused", async () => {
    await expect(tf.parallelDevice([])).rejects.toEqual(status("INVALID_ARGUMENT", "array of devices"));
    await expect(tf.parallelDevice(["CPU:0", "CPU"])).rejects.toEqual(status("INVALID_ARGUMENT", "twice"));
    await expect(tf.parallelDevice(["CPU:9"])).rejects.toEqual(status("INVALID_ARGUMENT", "no device"));
    expect(() => packed(1, 2)).toThrow(status("INVALID_ARGUMENT", "3 tensors"));
    expect(() => packed(1, 2, true)).toThrow(status("INVALID_ARGUMENT", "bool"));
    expect(() => parallel.allReduce(packed(1, 2, 3), "median")).toThrow(status("INVALID_ARGUMENT", "median"));
    expect(() => parallel.split(tf.scalar(1))).toThrow(status("INVALID_ARGUMENT", "broadcast"));
  });

  test.each([true, false])(
    "training gives one device's losses (replicated variables: %s)",
    async (replicatesVariables) => {
      const alone = await trainAlone();
      const box = new BoxingDevice();
      const before = tf.memory();
      expect(distance(await trainInParallel([...names, box], { replicatesVariables }), alone)).toBeLessThan(1e-3);
      await tf.currentContext().wait();
      expect([tf.memory().numTensors, tf.memory().numBytes, box.boxes]).toEqual([
        before.numTensors,
        before.numBytes,
        0,
      ]);
    },
  );

  test("replicas start alike, and only what they agree on can be read", async () => {
    using replicas = await tf.dataParallel(names);
    const weights = replicas.scope(() => tf.variable(tf.randomNormal([3])));
    replicas.scope(() => weights.assign(weights.add(tf.randomNormal([3]))));
    const values = await weights.array();
    expect(await replicas.arrays(weights)).toEqual([values, values, values]);
    expect(await weights.neg().array()).toEqual(values.map((value) => -value));
    await expect(replicas.scope(() => tf.randomNormal([3])).data()).rejects.toEqual(status("UNIMPLEMENTED", "unpack"));
  });

  test("a bad batch changes no replica", async () => {
    using replicas = await tf.dataParallel(names);
    const { weights, loss } = replicas.scope(createNetwork);
    const step = replicas.trainingStep(tf.train.sgd(1), (rows, y) => loss(tf.ones([4, 4]).gather(rows), y));
    const before = await replicas.arrays(weights[0]);
    const run = async (rows, count) => step(tf.tensor(rows, undefined, "int32"), tf.ones([count, 2])).data();
    await expect(run([0, 1, 2], 4)).rejects.toEqual(status("INVALID_ARGUMENT", "3, 4"));
    await expect(run([0, 9, 2], 3)).rejects.toEqual(status("INVALID_ARGUMENT", "9"));
    expect(await replicas.arrays(weights[0])).toEqual(before);
  });
});
