// tensorflow/c/experimental
export type * from "./filesystem-interface.ts";
export * from "./grappler.ts";
export * from "./next-pluggable-device.ts";
export type { TF_GrapplerItem, TP_Optimizer, TP_OptimizerRegistrationParams } from "./optimizer-plugin.ts";
