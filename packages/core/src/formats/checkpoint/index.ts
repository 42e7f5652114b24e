// TensorFlow's checkpoints. The main entry loads this only with `import()`.
export * from "./kernels.ts";
export { type RestoreRequest, restoreTensors } from "./restore.ts";
export * from "./variables.ts";
export { mergeCheckpoints, type SaveRequest, saveTensors } from "./writer.ts";
