// TensorFlow's C API: one file or folder for each header.
// `convention` holds the calling rules, and `objects` the opaque types.
export * from "./c-api/index.ts";
export * from "./c-api-experimental/index.ts";
export * from "./c-api-internal.ts";
export * from "./constants.ts";
export type { Bytes, CArray, Int64, Out, TF_Bool } from "./convention/arguments.ts";
export type { TF_StringView } from "./convention/results.ts";
export * from "./coordination-agent.ts";
export * from "./eager/c-api/index.ts";
export * from "./eager/c-api-experimental/index.ts";
export * from "./eager/c-api-unified-experimental.ts";
export * from "./env/index.ts";
export * from "./experimental/index.ts";
export * from "./kernels/index.ts";
export * from "./kernels-experimental/index.ts";
export * from "./logging.ts";
export type { TF_Buffer } from "./objects/buffer.ts";
export type { TFE_CancellationManager } from "./objects/cancellation.ts";
export type { TF_CoordinationServiceAgent, TF_Server } from "./objects/cluster.ts";
export type { TF_DeviceList, TFE_Context, TFE_ContextOptions, TFE_Executor } from "./objects/context.ts";
export type { TF_StringStream, TF_WritableFileHandle } from "./objects/files.ts";
export type {
  TF_Function,
  TF_Graph,
  TF_ImportGraphDefOptions,
  TF_ImportGraphDefResults,
  TF_Input,
  TF_Operation,
  TF_OperationDescription,
  TF_Output,
} from "./objects/graph.ts";
export type { TFE_TensorDebugInfo, TFE_TensorHandle } from "./objects/handle.ts";
export type { TF_AsyncOpKernelDoneCallback, TF_KernelBuilder, TF_OpKernelConstruction } from "./objects/kernel.ts";
export type { TF_OpKernelContext } from "./objects/kernel-context.ts";
export type { TF_Library } from "./objects/library.ts";
export type { TFE_MonitoringBuckets, TFE_MonitoringCell, TFE_MonitoringMetric } from "./objects/metrics.ts";
export type { TFE_Op, TFE_OpAttrs } from "./objects/op.ts";
export type {
  TF_DimensionHandle,
  TF_OpDefinitionBuilder,
  TF_ShapeHandle,
  TF_ShapeInferenceContext,
} from "./objects/op-definition.ts";
export type {
  TF_ConcreteFunction,
  TF_FunctionMetadata,
  TF_SavedModel,
  TF_Shape,
  TF_SignatureDefFunction,
  TF_SignatureDefFunctionMetadata,
  TF_SignatureDefParam,
  TF_SignatureDefParamList,
  TF_TensorSpec,
} from "./objects/saved-model.ts";
export type { TF_DeprecatedSession, TF_Session, TF_SessionOptions } from "./objects/session.ts";
export type { TF_Status } from "./objects/status.ts";
export type { TF_TString } from "./objects/string.ts";
export type { Deallocator, TensorMemory, TF_Tensor } from "./objects/tensor.ts";
export type {
  TF_AbstractFunction,
  TF_AbstractOp,
  TF_AbstractTensor,
  TF_ExecutionContext,
  TF_OutputList,
} from "./objects/unified.ts";
export * from "./ops/index.ts";
export * from "./saved-model/index.ts";
export * from "./tf-buffer.ts";
export * from "./tf-datatype.ts";
export * from "./tf-shape.ts";
export * from "./tf-status.ts";
export * from "./tf-tensor.ts";
export * from "./tf-tstring.ts";
