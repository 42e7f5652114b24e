import * as tf from "eagerflow";
import { expect, test } from "vitest";
import { generate } from "../../bench/src/arrays.ts";
import { tfOps, tfRunner } from "../../bench/src/engines/tf-like.ts";
import { mapValues } from "../../bench/src/records.ts";
import { instantiate } from "../../bench/src/workloads/index.ts";
import { devices, useDevice } from "../support/index.ts";

/** From `npm run bench:memory cpu tiny`, with TensorFlow.js 4.22. It is the same on its GPU backend. */
const TFJS_PEAK_BYTES = 5_631_184;

test.each(devices)("%s: training a transformer peaks at under a third of TensorFlow.js's bytes", async (device) => {
  await useDevice(device);
  const workload = instantiate("transformer-train", { size: "tiny" });
  const arraysOf = (specs) => mapValues(specs, (spec) => generate(spec, "memory"));
  const runner = tfRunner(tf, tfOps(tf), workload, arraysOf(workload.parameters));
  const feed = runner.upload(arraysOf(workload.inputs));
  for (let step = 0; step < 2; step++) {
    using loss = runner.step(feed);
    await loss.data();
  }
  const { peakBytes, bytesInUse } = tf.statistics();
  expect(peakBytes).toBeGreaterThan(bytesInUse);
  expect(peakBytes).toBeLessThan(TFJS_PEAK_BYTES / 3);
});
