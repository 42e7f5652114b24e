// The Wasm heap at its 4 GiB. It has a file, and so a process, to itself. Pages that are never touched cost nothing.
import { cpuEngine } from "@eagerflow/core/runtime";
import * as tf from "eagerflow";
import { expect, test } from "vitest";
import { status, useDevice } from "../support/index.ts";

const MEBIBYTE = 1 << 20;

/** Takes all of the heap that is left, in pieces of at least a mebibyte, and gives those from the lowest up. */
function fillHeap(): unknown[] {
  const { backend } = cpuEngine();
  const pieces = [];
  for (let bytes = 1024 * MEBIBYTE; bytes >= MEBIBYTE; ) {
    try {
      pieces.push(backend.allocate("uint8", bytes));
    } catch {
      bytes /= 2;
    }
  }
  return pieces.sort((a, b) => a.block.address - b.block.address);
}

test("a full heap frees its caches, then refuses with the size, and computes rightly at its very top", async () => {
  await useDevice("CPU", { threads: 2 });
  const { backend } = cpuEngine();
  const weights = tf.tidy(() => tf.variable(tf.zeros([1024, 1024])));
  const predict = tf.function((x) => x.matMul(weights.exp().softmax()).sum());
  for (let call = 0; call < 5; call++) await tf.tidy(() => predict(tf.ones([16, 1024]))).data();
  expect(tf.memory().numBytesOnDevice).toBeGreaterThanOrEqual(8 * MEBIBYTE);
  await tf.scalar(1).exp().data();

  const pieces = fillHeap();
  const filled = pieces.reduce((sum, { length }) => sum + length, 0);
  expect(tf.memory().numBytesOnDevice - filled).toBeLessThan(5 * MEBIBYTE);
  expect(filled).toBeGreaterThan(4080 * MEBIBYTE);
  await expect(tf.range(0, MEBIBYTE).data()).rejects.toEqual(status("RESOURCE_EXHAUSTED", `${4 * MEBIBYTE} bytes`));
  expect(() => tf.tensor(new Float32Array(MEBIBYTE))).toThrow(status("RESOURCE_EXHAUSTED"));

  for (let freed = 0; freed < 32 * MEBIBYTE; ) {
    const highest = pieces.pop();
    freed += highest.length;
    backend.free(highest);
  }
  expect(await predict(tf.ones([16, 1024])).array()).toBe(16 * 1024);
  const values = tf.range(0, 1 << 18, 1, "int32");
  expect(await tf.topk(values.reverse(), 2).values.array()).toEqual([(1 << 18) - 1, (1 << 18) - 2]);
  expect(await values.gather([5, 200_000]).cumsum().array()).toEqual([5, 200_005]);
});
