// TensorFlow's C API: one file or folder for each header.
// `convention` holds the calling rules, and `objects` the opaque types.
export * from "./c-api/index.ts";
export * from "./c-api-experimental/index.ts";
export * from "./constants.ts";
export type { Bytes, CArray, Int64, Out, TF_Bool } from "./convention/arguments.ts";
export * from "./coordination-agent.ts";
export * from "./eager/c-api/index.ts";
export * from "./eager/c-api-experimental/index.ts";
export type { TF_Buffer } from "./objects/buffer.ts";
export type { TF_CoordinationServiceAgent, TF_Server } from "./objects/cluster.ts";
export type { TF_DeviceList, TFE_Context, TFE_ContextOptions, TFE_Executor } from "./objects/context.ts";
export type { TFE_TensorDebugInfo, TFE_TensorHandle } from "./objects/handle.ts";
export type { TFE_Op, TFE_OpAttrs } from "./objects/op.ts";
export type { TF_Status } from "./objects/status.ts";
export type { TF_TString } from "./objects/string.ts";
export type { Deallocator, TensorMemory, TF_Tensor } from "./objects/tensor.ts";
export * from "./tf-buffer.ts";
export * from "./tf-datatype.ts";
export * from "./tf-status.ts";
export * from "./tf-tensor.ts";
export * from "./tf-tstring.ts";
