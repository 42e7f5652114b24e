import * as tf from "eagerflow";

/** What `work` leaves behind once its results are read and disposed. It runs once first, to fill the caches. */
export async function leaked(work: () => tf.Tensor[]): Promise<{ tensors: number; bytes: number }> {
  async function run() {
    const results = tf.tidy(work);
    await Promise.allSettled(results.map((result) => result.data()));
    await tf.currentContext().executor.wait();
    tf.dispose(results);
  }
  await run();
  const before = tf.memory();
  await run();
  const after = tf.memory();
  return { tensors: after.numTensors - before.numTensors, bytes: after.numBytes - before.numBytes };
}

export const NOTHING = { tensors: 0, bytes: 0 };
