import { setTimeout } from "node:timers/promises";
import v8 from "node:v8";
import vm from "node:vm";
import * as tf from "eagerflow";

v8.setFlagsFromString("--expose-gc");
const collect = vm.runInNewContext("gc");

/** What `work` leaves behind once its results are read and disposed. It runs once first, to fill the caches. */
export async function leaked(work: () => tf.Tensor[]): Promise<{ tensors: number; bytes: number }> {
  async function run() {
    const results = tf.tidy(work);
    await Promise.allSettled(results.map((result) => result.data()));
    await tf.currentContext().executor.wait();
    tf.dispose(results);
  }
  await run();
  // What earlier tests dropped must not be collected during the count.
  for (let round = 0; round < 3; round++) {
    collect();
    await setTimeout();
  }
  const before = tf.memory();
  await run();
  const after = tf.memory();
  return { tensors: after.numTensors - before.numTensors, bytes: after.numBytes - before.numBytes };
}

export const NOTHING = { tensors: 0, bytes: 0 };
