// tensorflow/c/c_api_experimental.h
import { currentContext } from "@eagerflow/core/runtime";
import { type TF_DataType, TF_INTERNAL } from "./constants.ts";
import { type Bytes, readString } from "./convention/arguments.ts";
import { plain, reporting } from "./convention/functions.ts";
import { live } from "./convention/misuse.ts";
import { copyToHandle, type TFE_TensorHandle } from "./objects/handle.ts";
import { TF_Status } from "./objects/status.ts";
import type { TF_TString } from "./objects/string.ts";
import { readMemory, viewOf } from "./objects/tensor.ts";

/** Sets `TF_INTERNAL`. */
export const TF_MakeInternalErrorStatus = plain("TF_MakeInternalErrorStatus", (status: TF_Status, errMsg: string) =>
  live(TF_Status, status).set(TF_INTERNAL, readString(errMsg)),
);

/** A scalar on the CPU, with a copy of the bytes. */
export const TFE_NewTensorHandleFromScalar = reporting(
  "TFE_NewTensorHandleFromScalar",
  null,
  (data_type: TF_DataType, data: Bytes | TF_TString[], len: number): TFE_TensorHandle =>
    copyToHandle(viewOf(data_type, [], readMemory(data_type, data, len)), currentContext().cpu),
);
