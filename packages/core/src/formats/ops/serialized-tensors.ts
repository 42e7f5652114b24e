import { toBinary } from "@bufbuild/protobuf";
import { defineOp } from "../../ops/define.ts";
import { ANY_TYPE, scalarValue } from "../../ops/movement/arguments.ts";
import { stringsOf } from "../../ops/strings/elements.ts";
import { byteStringToBytes, bytesToByteString, ensure, hostTensor, isOpaque } from "../../tensor/index.ts";
import { TensorProtoSchema } from "../protobuf/generated/tensor_pb.ts";
import { parseMessage } from "../protobuf/messages.ts";
import { tensorFromProto, tensorToProto } from "../protobuf/tensors.ts";
import { dtypeFromCode } from "../protobuf/types.ts";

export const ParseTensor = defineOp("ParseTensor", {
  inputs: { serialized: "string" },
  outputs: { output: "out_type" },
  attrs: { out_type: ANY_TYPE },
  shape({ serialized }) {
    scalarValue(serialized, "serialized");
    return null;
  },
  host({ serialized }, { out_type }) {
    const proto = parseMessage(TensorProtoSchema, byteStringToBytes(stringsOf(serialized)[0]));
    const dtype = dtypeFromCode(proto.dtype);
    ensure(dtype === out_type, () => `serialized holds ${dtype}, but attr out_type is ${out_type}`);
    return tensorFromProto(proto);
  },
  gradient: null,
});

export const SerializeTensor = defineOp("SerializeTensor", {
  inputs: { tensor: "T" },
  outputs: { serialized: "string" },
  attrs: { T: ANY_TYPE },
  shape(_, { T }) {
    ensure(!isOpaque(T), () => `tensor is ${T}, which has no elements to serialize`);
    return [];
  },
  host: ({ tensor }) =>
    hostTensor("string", [], [bytesToByteString(toBinary(TensorProtoSchema, tensorToProto(tensor)))]),
  gradient: null,
});
