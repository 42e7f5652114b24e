// Devices beyond this thread's CPU and GPU. Their code loads when the first is asked for.
import type { DataParallel, ParallelDevice } from "../parallel/index.ts";
import type { Device } from "../runtime/index.ts";
import { importChunk } from "../table/index.ts";
import type { WorkerDevice, WorkerOptions } from "../workers/index.ts";

export type { ComponentTask, ParallelWork, ReduceOp, TrainingStep } from "../parallel/index.ts";
export type { WorkerStatistics } from "../workers/index.ts";
export type { DataParallel, ParallelDevice, WorkerDevice, WorkerOptions };

/** `count` workers, which share the CPU's cores out. */
export async function createWorkers(count: number, options: WorkerOptions = {}): Promise<WorkerDevice[]> {
  const { startWorkers } = await importChunk("workers", () => import("../workers/index.ts"));
  return startWorkers(count, options);
}

/**
 * A device in another thread, with a GPU or CPU of its own. It needs no file or bundler setting, and while it is idle
 * it does not keep a script alive.
 *
 * @example
 * const worker = await tf.createWorker();
 * const product = tf.device(worker, () => a.matMul(b));
 */
export async function createWorker(options?: WorkerOptions): Promise<WorkerDevice> {
  return (await createWorkers(1, options))[0];
}

const loadParallel = () => importChunk("parallel devices", () => import("../parallel/index.ts"));

/**
 * One device that runs each op on all of `devices`: CPUs, the GPU, workers or a cluster's tasks.
 *
 * @example
 * const parallel = await tf.parallelDevice(["CPU:0", "GPU:0"]);
 * const total = parallel.allReduce(parallel.split(x).sum());
 */
export async function parallelDevice(devices: readonly (Device | string)[]): Promise<ParallelDevice> {
  return new (await loadParallel()).ParallelDevice(devices);
}

/** A parallel device that replicates variables, and trains them on a share of each batch for each of `devices`. */
export async function dataParallel(devices: readonly (Device | string)[]): Promise<DataParallel> {
  return new (await loadParallel()).DataParallel(devices);
}
