// What `eagerflow/extend` exports.

export { CustomDevice, type DeviceCall, type DeviceOp } from "../devices/index.ts";
export { CancellationManager, cancellable } from "../io/cancellation.ts";
export type { FileSystem } from "../io/file-system.ts";
export { registerFileSystem } from "../io/registry.ts";
export type { Scalar } from "../ir/index.ts";
export { attr, defineOp, registerGradient, registerKernel } from "./custom-op.ts";
export type { CustomOpOptions, HostArray, HostResult, KernelChoice, Kernels, Shader } from "./custom-op-types.ts";
export { type Library, loadLibrary } from "./libraries.ts";
/** Functions of scalars, for an op's formula. */
export * as math from "./math.ts";
export {
  type CounterCell,
  counter,
  type GaugeCell,
  gauge,
  type Histogram,
  type Metric,
  type MetricOptions,
  type MetricReading,
  readMetrics,
  type SamplerCell,
  sampler,
} from "./metrics.ts";
export { type GraphOptimizer, type GraphToOptimize, type NodeSpec, registerGraphOptimizer } from "./optimizers.ts";
