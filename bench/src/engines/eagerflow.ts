import type { Engine } from "./engine.ts";
import { type Step, type Tf, tfOps, tfRunner } from "./tf-like.ts";

/** The build under test is loaded from a URL, and is held to TensorFlow.js's types: it runs the very same program. */
interface Eagerflow extends Tf {
  init(options: { device: string; threads: number; gpu?: GPU }): Promise<unknown>;
  function(step: Step): Step;
}

export const engine: Engine = {
  layout: () => ({}),
  plan: (job, workload, parameters) => async () => {
    const tf: Eagerflow = await import(job.libraryUrl);
    const gpu = job.device === "gpu" ? navigator.gpu : undefined;
    await tf.init({ device: job.device.toUpperCase(), threads: job.threads, gpu });
    return () => tfRunner(tf, tfOps(tf), workload, parameters, job.engine === "eagerflow-fn" ? tf.function : undefined);
  },
};
