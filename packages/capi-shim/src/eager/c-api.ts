// tensorflow/c/eager/c_api.h
import { create } from "@bufbuild/protobuf";
import { AttrValueSchema, ConfigProtoSchema, dtypeFromCode, dtypeToCode, parseMessage } from "@eagerflow/core/formats";
import { currentContext, Owner } from "@eagerflow/core/runtime";
import { type AttrKind, findOp, type OpDefinition } from "@eagerflow/core/table";
import { ensure, MAX_RANK, type PartialShape, sizeOf, UNKNOWN } from "@eagerflow/core/tensor";
import {
  TF_ATTR_BOOL,
  TF_ATTR_FLOAT,
  TF_ATTR_FUNC,
  TF_ATTR_INT,
  TF_ATTR_SHAPE,
  TF_ATTR_STRING,
  TF_ATTR_TENSOR,
  TF_ATTR_TYPE,
  type TF_AttrType,
  type TF_DataType,
  type TFE_ContextDevicePlacementPolicy,
} from "../constants.ts";
import {
  type Bytes,
  type CArray,
  checkArray,
  checkIndex,
  type Int64,
  type Out,
  readArray,
  readBool,
  readBytes,
  readFloat,
  readInt64,
  readInteger,
  readSize,
  readString,
  readText,
  type TF_Bool,
} from "../convention/arguments.ts";
import { begin, deleter, named, plain, report, reporting, waiting } from "../convention/functions.ts";
import { live } from "../convention/misuse.ts";
import { fillBuffer, liveBuffer, type TF_Buffer } from "../objects/buffer.ts";
import {
  deleteContext,
  liveContext,
  POLICIES,
  readPolicy,
  TF_DeviceList,
  type TFE_Context,
  TFE_ContextOptions,
} from "../objects/context.ts";
import {
  copyToDevice,
  copyToHandle,
  knownShape,
  liveHandle,
  PackedHandle,
  presentHandle,
  rankedShape,
  stillOnItsWay,
  TFE_TensorDebugInfo,
  type TFE_TensorHandle,
  unpacked,
} from "../objects/handle.ts";
import { declarationOf, liveOp, TFE_Op } from "../objects/op.ts";
import type { TF_Status } from "../objects/status.ts";
import { TF_Tensor } from "../objects/tensor.ts";
import { attrSetter, contextAction, handleGetter, listSetter, metadataSwitch, opGetter } from "./families.ts";

// Contexts

export const TFE_NewContextOptions = (): TFE_ContextOptions => new TFE_ContextOptions();

export const TFE_DeleteContextOptions = deleter("TFE_DeleteContextOptions", TFE_ContextOptions);

/**
 * Takes a serialised `ConfigProto`, of which `device_count`, `intra_op_parallelism_threads`, `allow_soft_placement`
 * and `log_device_placement` have an effect.
 */
export const TFE_ContextOptionsSetConfig = reporting(
  "TFE_ContextOptionsSetConfig",
  undefined,
  (options: TFE_ContextOptions, proto: Bytes | null, proto_len: number): void => {
    live(TFE_ContextOptions, options).config = parseMessage(ConfigProtoSchema, readBytes(proto, proto_len));
  },
);

/** Chooses an asynchronous executor, under which an op that fails on its values poisons its outputs. */
export const TFE_ContextOptionsSetAsync = plain(
  "TFE_ContextOptionsSetAsync",
  (options: TFE_ContextOptions, enable: TF_Bool): void => {
    live(TFE_ContextOptions, options).isAsync = readBool(enable);
  },
);

/** By default it is `TFE_DEVICE_PLACEMENT_SILENT`. */
export const TFE_ContextOptionsSetDevicePlacementPolicy = plain(
  "TFE_ContextOptionsSetDevicePlacementPolicy",
  (options: TFE_ContextOptions, policy: TFE_ContextDevicePlacementPolicy): void => {
    live(TFE_ContextOptions, options).placementPolicy = readPolicy(policy);
  },
);

/** A new context. It has the GPU that `tf.init` chose, if that was called, and otherwise a hardware GPU if any. */
export const TFE_NewContext = waiting(
  "TFE_NewContext",
  null,
  (opts: TFE_ContextOptions): Promise<TFE_Context> => live(TFE_ContextOptions, opts).createContext(),
);

/** Frees the context's variables. Handles stay valid. */
export const TFE_DeleteContext = plain("TFE_DeleteContext", (ctx: TFE_Context | null): void => {
  if (ctx !== null) deleteContext(ctx);
});

export const TFE_ContextListDevices = reporting(
  "TFE_ContextListDevices",
  null,
  (ctx: TFE_Context) => new TF_DeviceList(liveContext(ctx).devices),
);

/** Makes seeded random ops start their sequences again. */
export const TFE_ContextClearCaches = contextAction("TFE_ContextClearCaches", (context) => context.clearCaches());

/** Sets the context's policy, since JavaScript has one thread. */
export const TFE_ContextSetThreadLocalDevicePlacementPolicy = plain(
  "TFE_ContextSetThreadLocalDevicePlacementPolicy",
  (ctx: TFE_Context, policy: TFE_ContextDevicePlacementPolicy): void => {
    liveContext(ctx).placementPolicy = readPolicy(policy);
  },
);

export const TFE_ContextGetDevicePlacementPolicy = plain(
  "TFE_ContextGetDevicePlacementPolicy",
  (ctx: TFE_Context): TFE_ContextDevicePlacementPolicy => POLICIES.indexOf(liveContext(ctx).placementPolicy),
);

/** Run metadata describes calls of functions. Plain ops add nothing to it. */
export const TFE_ContextEnableRunMetadata = metadataSwitch("TFE_ContextEnableRunMetadata");

export const TFE_ContextDisableRunMetadata = metadataSwitch("TFE_ContextDisableRunMetadata");

/** Waits for the executor, and writes the `RunMetadata`, which after plain ops is an empty message. */
export const TFE_ContextExportRunMetadata = waiting(
  "TFE_ContextExportRunMetadata",
  undefined,
  async (ctx: TFE_Context, buf: TF_Buffer): Promise<void> => {
    liveBuffer(buf);
    await liveContext(ctx).executor.wait();
    fillBuffer(buf, new Uint8Array());
  },
);

/** Steps nest by count. */
export const TFE_ContextStartStep = contextAction("TFE_ContextStartStep", (context) => context.startStep());

/** The end of the last open step frees the resources that belong to steps. Variables stay. */
export const TFE_ContextEndStep = contextAction("TFE_ContextEndStep", (context) => context.endStep());

// Handles

/** A handle on the CPU, with a copy of the tensor's elements: later writes to the tensor do not reach it. */
export const TFE_NewTensorHandle = reporting(
  "TFE_NewTensorHandle",
  null,
  (t: TF_Tensor): TFE_TensorHandle => copyToHandle(live(TF_Tensor, t).view, currentContext().cpu),
);

/** The same as `h.dispose()`, except that doing it twice throws. */
export function TFE_DeleteTensorHandle(h: TFE_TensorHandle | null): void {
  try {
    if (h !== null) liveHandle(h).dispose();
  } catch (thrown) {
    throw named("TFE_DeleteTensorHandle", thrown);
  }
}

export const TFE_TensorHandleDataType = plain(
  "TFE_TensorHandleDataType",
  (h: TFE_TensorHandle): TF_DataType => dtypeToCode(liveHandle(h).dtype),
);

/** The rank. It never waits: one that is still on its way is `TF_UNAVAILABLE`. */
export const TFE_TensorHandleNumDims = handleGetter("TFE_TensorHandleNumDims", -1, (h) => rankedShape(h).length);

/** It never waits: a shape that is still on its way is `TF_UNAVAILABLE`. */
export const TFE_TensorHandleNumElements = handleGetter("TFE_TensorHandleNumElements", -1, (h) =>
  sizeOf(knownShape(h)),
);

/** It never waits: a dimension that is still on its way is `TF_UNAVAILABLE`. */
export const TFE_TensorHandleDim = reporting(
  "TFE_TensorHandleDim",
  -1,
  (h: TFE_TensorHandle | null, dim_index: number) => {
    const shape = rankedShape(presentHandle(h));
    const size = shape[readInteger(dim_index)];
    ensure(size !== undefined, () => `dim_index is ${dim_index}, but must be in [0, ${shape.length})`);
    if (size === UNKNOWN) throw stillOnItsWay(`dimension ${dim_index}`);
    return size;
  },
);

/** The device where the handle's op ran. */
export const TFE_TensorHandleDeviceName = handleGetter("TFE_TensorHandleDeviceName", null, (h) => h.device);

/** The device that has the memory. `Shape` on a GPU, for one, leaves its result on the CPU. */
export const TFE_TensorHandleBackingDeviceName = handleGetter(
  "TFE_TensorHandleBackingDeviceName",
  null,
  (h) => h.backingDevice,
);

/** Another handle to the same memory, to be deleted on its own. */
export const TFE_TensorHandleCopySharingTensor = handleGetter(
  "TFE_TensorHandleCopySharingTensor",
  null,
  (h): TFE_TensorHandle => (h instanceof PackedHandle ? h.copy() : h.share(Owner.scope)),
);

/** Waits for the elements, and gives a copy of them; or reports why the handle's op failed. */
export const TFE_TensorHandleResolve = waiting("TFE_TensorHandleResolve", null, async (h: TFE_TensorHandle | null) =>
  TF_Tensor.from(await unpacked(presentHandle(h)).read(true)),
);

/** The same elements on another device, named in full or like `"GPU:0"`. It does not wait for the transfer. */
export const TFE_TensorHandleCopyToDevice = reporting(
  "TFE_TensorHandleCopyToDevice",
  null,
  (h: TFE_TensorHandle | null, ctx: TFE_Context, device_name: string): TFE_TensorHandle =>
    copyToDevice(unpacked(presentHandle(h)), liveContext(ctx), readString(device_name)),
);

/** The shape on the device, which is always the tensor's own: no device pads. */
export const TFE_TensorHandleTensorDebugInfo = handleGetter(
  "TFE_TensorHandleTensorDebugInfo",
  null,
  (h) => new TFE_TensorDebugInfo(knownShape(h)),
);

export const TFE_DeleteTensorDebugInfo = deleter("TFE_DeleteTensorDebugInfo", TFE_TensorDebugInfo);

export const TFE_TensorDebugInfoOnDeviceNumDims = plain(
  "TFE_TensorDebugInfoOnDeviceNumDims",
  (debug_info: TFE_TensorDebugInfo) => live(TFE_TensorDebugInfo, debug_info).shape.length,
);

export const TFE_TensorDebugInfoOnDeviceDim = plain(
  "TFE_TensorDebugInfoOnDeviceDim",
  (debug_info: TFE_TensorDebugInfo, dim_index: number) => {
    const { shape } = live(TFE_TensorDebugInfo, debug_info);
    return shape[checkIndex(dim_index, shape.length)];
  },
);

// Ops

/** An op with no inputs, attrs or device yet. An unknown name is `TF_NOT_FOUND`. */
export const TFE_NewOp = reporting(
  "TFE_NewOp",
  null,
  (ctx: TFE_Context, op_or_function_name: string) => new TFE_Op(liveContext(ctx).op(readString(op_or_function_name))),
);

export const TFE_DeleteOp = deleter("TFE_DeleteOp", TFE_Op);

export const TFE_OpGetName = opGetter("TFE_OpGetName", null, ({ builder }) => builder.definition.name);

export const TFE_OpGetContext = opGetter("TFE_OpGetContext", null, ({ builder }): TFE_Context => builder.context);

/** Takes a full or partial name. Null or `""` leaves the choice to the context. */
export const TFE_OpSetDevice = reporting(
  "TFE_OpSetDevice",
  undefined,
  (op: TFE_Op, device_name: string | null): void => {
    liveOp(op).builder.device(readString(device_name ?? ""));
  },
);

/** The device that was asked for, or `""`. */
export const TFE_OpGetDevice = opGetter("TFE_OpGetDevice", null, ({ builder }) => builder.deviceName);

/** Adds the next input, and infers its type attr. The op keeps it alive until it is executed, reset or deleted. */
export function TFE_OpAddInput(op: TFE_Op, input: TFE_TensorHandle, status: TF_Status): void {
  try {
    begin(status);
    liveOp(op).addInput(liveHandle(input));
  } catch (thrown) {
    report("TFE_OpAddInput", status, thrown);
  }
}

/** Adds a whole list input, and infers the attrs that give its length and types. */
export const TFE_OpAddInputList = reporting(
  "TFE_OpAddInputList",
  undefined,
  (op: TFE_Op, inputs: CArray<TFE_TensorHandle>, num_inputs: number): void =>
    liveOp(op).addInputList(readArray(inputs, num_inputs, liveHandle)),
);

/** How many handles have been added, with lists flattened. */
export const TFE_OpGetFlatInputCount = opGetter("TFE_OpGetFlatInputCount", -1, ({ builder }) => builder.inputs.length);

/** A handle that was added. It is borrowed: the caller does not get another to delete. */
export const TFE_OpGetFlatInput = reporting(
  "TFE_OpGetFlatInput",
  null,
  (op: TFE_Op, index: number): TFE_TensorHandle => op.inputAt(checkIndex(index, liveOp(op).builder.inputs.length)),
);

/** How many tensors the input stands for, given the attrs so far. */
export const TFE_OpGetInputLength = reporting("TFE_OpGetInputLength", -1, (op: TFE_Op, input_name: string) =>
  liveOp(op).argumentLength("inputs", readString(input_name)),
);

/** How many tensors the output stands for, given the attrs so far. */
export const TFE_OpGetOutputLength = reporting("TFE_OpGetOutputLength", -1, (op: TFE_Op, output_name: string) =>
  liveOp(op).argumentLength("outputs", readString(output_name)),
);

/**
 * Starts the op, and does not wait for it. `num_retvals[0]` goes in as the room in `retvals`, and comes out as the
 * number of outputs. Afterwards the op has no inputs, but keeps its attrs and device.
 */
export function TFE_Execute(
  op: TFE_Op,
  retvals: Out<TFE_TensorHandle | null> | null,
  num_retvals: Out<number>,
  status: TF_Status,
): void {
  try {
    begin(status);
    liveContext(liveOp(op).builder.context);
    const room = readSize(checkArray(num_retvals)[0]);
    const slots = room === 0 ? [] : (checkArray(retvals) as Out<TFE_TensorHandle>);
    const outputs = op.execute(room);
    for (let position = 0; position < outputs.length; position++) slots[position] = outputs[position];
    num_retvals[0] = outputs.length;
  } catch (thrown) {
    report("TFE_Execute", status, thrown);
  }
}

// Attrs. Each keeps the first value that it is given, until the op is reset.

const ATTR_TYPES: Record<AttrKind, TF_AttrType> = {
  string: TF_ATTR_STRING,
  int: TF_ATTR_INT,
  float: TF_ATTR_FLOAT,
  bool: TF_ATTR_BOOL,
  type: TF_ATTR_TYPE,
  shape: TF_ATTR_SHAPE,
  tensor: TF_ATTR_TENSOR,
  func: TF_ATTR_FUNC,
};

function attrTypeOf(definition: OpDefinition, name: string, isList: Out<number>): TF_AttrType {
  const declaration = declarationOf(definition, readString(name));
  ensure(declaration, () => `${definition.name} has no attr named ${name}`);
  checkArray(isList)[0] = Number(declaration.isList);
  return ATTR_TYPES[declaration.kind];
}

/** The kind of an attr, or of its items if `is_list[0]` comes out as 1. */
export const TFE_OpGetAttrType = reporting(
  "TFE_OpGetAttrType",
  TF_ATTR_INT,
  (op: TFE_Op, attr_name: string, is_list: Out<number>) =>
    attrTypeOf(liveOp(op).builder.definition, attr_name, is_list),
);

/** `TFE_OpGetAttrType`, by the op's name. */
export const TFE_OpNameGetAttrType = reporting(
  "TFE_OpNameGetAttrType",
  TF_ATTR_INT,
  (ctx: TFE_Context, op_or_function_name: string, attr_name: string, is_list: Out<number>) => {
    liveContext(ctx);
    return attrTypeOf(findOp(readString(op_or_function_name)), attr_name, is_list);
  },
);

function readType(value: TF_DataType): string {
  return dtypeFromCode(readInteger(value));
}

function readShape(dims: CArray<Int64>, num_dims: number): PartialShape {
  ensure(readInteger(num_dims) <= MAX_RANK, () => `A shape has at most ${MAX_RANK} dimensions, not ${num_dims}`);
  return num_dims < 0 ? null : readArray(dims, num_dims, (size) => Math.max(readInteger(size), UNKNOWN));
}

/** The bytes are read as UTF-8. */
export const TFE_OpSetAttrString = attrSetter("TFE_OpSetAttrString", "string", readText);
export const TFE_OpSetAttrInt = attrSetter("TFE_OpSetAttrInt", "int", readInt64);
export const TFE_OpSetAttrFloat = attrSetter("TFE_OpSetAttrFloat", "float", readFloat);
export const TFE_OpSetAttrBool = attrSetter("TFE_OpSetAttrBool", "bool", readBool);
export const TFE_OpSetAttrType = attrSetter("TFE_OpSetAttrType", "type", readType);
export const TFE_OpSetAttrIntList = listSetter("TFE_OpSetAttrIntList", "int", readInt64);
export const TFE_OpSetAttrFloatList = listSetter("TFE_OpSetAttrFloatList", "float", readFloat);
export const TFE_OpSetAttrBoolList = listSetter("TFE_OpSetAttrBoolList", "bool", readBool);
export const TFE_OpSetAttrTypeList = listSetter("TFE_OpSetAttrTypeList", "type", readType);

export const TFE_OpSetAttrStringList = attrSetter(
  "TFE_OpSetAttrStringList",
  "string",
  (values: CArray<Bytes>, lengths: CArray<number>, num_values: number) => {
    const sizes = readArray(lengths, num_values, readSize);
    return readArray(values, num_values, (value, index) => readText(value, sizes[index]));
  },
  true,
);

/** Names a function of the context's library. */
export const TFE_OpSetAttrFunctionName = attrSetter(
  "TFE_OpSetAttrFunctionName",
  "func",
  (data: Bytes, length: number) => ({ name: readText(data, length), attrs: {} }),
);

/** Takes the name and attrs that `value` has now. */
export const TFE_OpSetAttrFunction = plain("TFE_OpSetAttrFunction", (op: TFE_Op, attr_name: string, value: TFE_Op) => {
  const proto = create(AttrValueSchema, { value: { case: "func", value: liveOp(value).toProto() } });
  liveOp(op).setAttrFromProto(readString(attr_name), proto);
});

/** Takes the names and attrs that the ops in `value` have now. */
export const TFE_OpSetAttrFunctionList = plain(
  "TFE_OpSetAttrFunctionList",
  (op: TFE_Op, attr_name: string, value: CArray<TFE_Op>, num_values: number) => {
    const func = readArray(value, num_values, (item) => liveOp(item).toProto());
    const proto = create(AttrValueSchema, { value: { case: "list", value: { func } } });
    liveOp(op).setAttrFromProto(readString(attr_name), proto);
  },
);

/** A `num_dims` of -1 is an unknown rank, and a dimension of -1 is unknown. */
export const TFE_OpSetAttrShape = reporting(
  "TFE_OpSetAttrShape",
  undefined,
  (op: TFE_Op, attr_name: string, dims: CArray<Int64>, num_dims: number): void => {
    const type = { kind: "shape", isList: false } as const;
    liveOp(op).setAttr({ name: readString(attr_name), type, value: readShape(dims, num_dims) });
  },
);

/** Each shape is given as to `TFE_OpSetAttrShape`. */
export const TFE_OpSetAttrShapeList = reporting(
  "TFE_OpSetAttrShapeList",
  undefined,
  (op: TFE_Op, attr_name: string, dims: CArray<CArray<Int64>>, num_dims: CArray<number>, num_values: number): void => {
    const ranks = readArray(num_dims, num_values, readInteger);
    const value = readArray(dims, num_values, (sizes, index) => readShape(sizes, ranks[index]));
    liveOp(op).setAttr({ name: readString(attr_name), type: { kind: "shape", isList: true }, value });
  },
);

/** Takes a copy of the tensor's elements. */
export const TFE_OpSetAttrTensor = reporting(
  "TFE_OpSetAttrTensor",
  undefined,
  (op: TFE_Op, attr_name: string, tensor: TF_Tensor): void => {
    const { view } = live(TF_Tensor, tensor);
    const value = { ...view, data: view.data.slice() };
    liveOp(op).setAttr({ name: readString(attr_name), type: { kind: "tensor", isList: false }, value });
  },
);
