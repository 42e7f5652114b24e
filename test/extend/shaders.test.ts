import * as tf from "eagerflow";
import { attr, defineOp } from "eagerflow/extend";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { counted, hasGpu, status, useDevice } from "../support/index.ts";

const ALIKE = { inputs: { x: "T" }, outputs: { y: "T" }, attrs: { T: attr.type() }, shape: ({ x }) => x.shape };

const mirror = defineOp("Mirror", {
  ...ALIKE,
  wgsl: "fn element(i: u32) { let n = x_dim(-1); let v: T = x[i - i % n + n - 1 - i % n]; y[i] = v; }",
  cpu: ({ x }) => x.data.reverse(),
});

const histogram = defineOp("Tally", {
  inputs: { values: "N*int32" },
  outputs: { counts: "int32" },
  attrs: { N: attr.int(), bins: attr.int() },
  shape: (_, { bins }) => [bins],
  wgsl: {
    code: `@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {
      if (id.y == 0 && id.x < values_0_size()) { atomicAdd(&counts[values_0[id.x]], 1); }
      if (id.y == 1 && id.x < values_1_size()) { atomicAdd(&counts[values_1[id.x]], params.bins); }
    }`,
    workgroups: ({ values }) => [Math.ceil(Math.max(...values.flat()) / 4), 2],
    atomics: ["counts"],
  },
});

describe.skipIf(!hasGpu)("on the GPU", () => {
  beforeEach(() => useDevice("GPU"));

  test("a shader runs in the queue with no read-back, and compiles once for all sizes", async () => {
    const read = vi.spyOn(tf.currentContext().defaultDevice.engine.backend, "read");
    const y = mirror({
      x: tf
        .tensor([
          [1, 2, 3],
          [4, 5, 6],
        ])
        .mul(10),
    });
    expect([y.shape, y.backingDevice]).toEqual([[2, 3], expect.stringContaining("GPU")]);
    expect(await y.add(1).array()).toEqual([
      [31, 21, 11],
      [61, 51, 41],
    ]);
    expect(read).toHaveBeenCalledTimes(1);
    read.mockRestore();
    expect(await counted(() => mirror({ x: tf.tensor([[1, 2]]) }).data())).toMatchObject({
      dispatches: 1,
      compiles: 0,
    });
  });

  test("it covers more elements than one side of a grid can", async () => {
    const size = 64 * 65535 + 77;
    const y = mirror({ x: tf.range(0, size, 1, "int32") });
    expect(
      await y
        .add(tf.range(0, size, 1, "int32"))
        .equal(size - 1)
        .all()
        .array(),
    ).toBeTruthy();
  });

  test("one with its own grid starts from zeros, and may have an empty input", async () => {
    for (const last of [[1], []]) {
      const counts = histogram({ values: [[0, 2, 2, 2, 0], tf.tensor(last, undefined, "int32")], bins: 3 });
      expect(await counts.array()).toEqual([2, 3 * last.length, 3]);
      counts.dispose();
    }
  });

  test("a dtype that WGSL lacks, or a CPU scope, gets the other kernel", async () => {
    const results = [mirror({ x: tf.tensor([1, 2], [2], "float64") }), tf.device("CPU", () => mirror({ x: [1, 2] }))];
    for (const y of results) expect([await y.array(), y.device]).toEqual([[2, 1], expect.stringContaining("CPU")]);
  });

  test("a compile error fails the reads that depend on it, with its message and line", async () => {
    const typo = defineOp("Typo", { ...ALIKE, wgsl: "fn element(i: u32) {\n  y[i] = exponential(x[i]);\n}" });
    const x = tf.tensor([1, 2]).mul(2);
    for (const _ of [1, 2]) {
      const [bad, good] = [typo({ x }).add(1), x.add(1)];
      await expect(bad.data()).rejects.toEqual(status("INVALID_ARGUMENT", "Typo: its shader did not compile"));
      await expect(bad.data()).rejects.toThrow(/:2:\d+.*exponential/s);
      expect(await good.array()).toEqual([3, 5]);
    }
  });

  test("an input's failure passes through", async () => {
    const outOfRange = tf.raw.GatherV2({
      params: tf.ones([2]),
      indices: tf.tensor([2.5]).mul(2).cast("int32"),
      axis: 0,
    });
    await expect(mirror({ x: outOfRange }).data()).rejects.toEqual(status("INVALID_ARGUMENT", "GatherV2"));
  });

  test("a grid that no device allows is refused", () => {
    const huge = defineOp("Huge", { ...ALIKE, wgsl: { code: "", workgroups: () => 70_000 } });
    expect(() => huge({ x: [1] })).toThrow(status("INVALID_ARGUMENT", "65535"));
  });
});

test("with no GPU, an op that has only a shader says so", async () => {
  await useDevice("CPU");
  expect(() => histogram({ values: [[0], [0]], bins: 1 })).toThrow(status("NOT_FOUND", "kernels for GPU"));
});
