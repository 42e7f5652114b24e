// Contexts in other threads, as devices. It loads behind `tf.createWorker`.
export { startWorkers, WorkerDevice, type WorkerOptions, type WorkerStatistics } from "./worker-device.ts";
