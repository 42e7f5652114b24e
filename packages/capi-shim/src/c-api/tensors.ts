// tensorflow/c/c_api.h: tensors.
import { parseMessage, TensorProtoSchema, tensorFromProto } from "@eagerflow/core/formats";
import { reporting } from "../convention/functions.ts";
import { live } from "../convention/misuse.ts";
import { readBuffer, type TF_Buffer } from "../objects/buffer.ts";
import { TF_Tensor } from "../objects/tensor.ts";

/** Replaces the contents of `to` with those of a serialised `TensorProto`. */
export const TF_TensorFromProto = reporting("TF_TensorFromProto", undefined, (from: TF_Buffer, to: TF_Tensor): void =>
  live(TF_Tensor, to).become(TF_Tensor.from(tensorFromProto(parseMessage(TensorProtoSchema, readBuffer(from))))),
);
