import { currentDevice } from "@eagerflow/core/runtime";
import * as tf from "eagerflow";

/** The most bytes that the current device holds while `work` runs, beyond what it held before. */
export async function peakBytes(work) {
  const { backend } = currentDevice().engine;
  const before = tf.statistics().bytesInUse;
  let peak = before;
  for (const name of ["allocate", "upload"]) {
    const original = backend[name];
    backend[name] = (...args) => {
      const buffer = original.apply(backend, args);
      peak = Math.max(peak, backend.statistics.bytesInUse);
      return buffer;
    };
  }
  try {
    await work();
  } finally {
    delete backend.allocate;
    delete backend.upload;
  }
  return peak - before;
}
