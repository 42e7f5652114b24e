// Several devices as one. It loads behind `tf.parallelDevice` and `tf.dataParallel`.
export type { ReduceOp } from "./collectives.ts";
export { DataParallel, type TrainingStep } from "./data-parallel.ts";
export { ParallelDevice } from "./parallel-device.ts";
export type { ComponentTask, ParallelWork } from "./tasks.ts";
