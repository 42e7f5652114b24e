// tensorflow/c/c_api_experimental.h: tensor handles.
import { currentContext } from "@eagerflow/core/runtime";
import type { TF_DataType } from "../constants.ts";
import type { Bytes } from "../convention/arguments.ts";
import { reporting } from "../convention/functions.ts";
import { copyToHandle, type TFE_TensorHandle } from "../objects/handle.ts";
import type { TF_TString } from "../objects/string.ts";
import { readMemory, viewOf } from "../objects/tensor.ts";

/** A scalar on the CPU, with a copy of the bytes. */
export const TFE_NewTensorHandleFromScalar = reporting(
  "TFE_NewTensorHandleFromScalar",
  null,
  (data_type: TF_DataType, data: Bytes | TF_TString[], len: number): TFE_TensorHandle =>
    copyToHandle(viewOf(data_type, [], readMemory(data_type, data, len)), currentContext().cpu),
);
