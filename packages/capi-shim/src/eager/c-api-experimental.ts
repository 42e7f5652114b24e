// tensorflow/c/eager/c_api_experimental.h
import { toBinary } from "@bufbuild/protobuf";
import { AttrValueSchema, NameAttrListSchema, parseMessage } from "@eagerflow/core/formats";
import {
  actual,
  type Context,
  Executor,
  fromHost,
  isAvailable,
  LOCAL_TASK,
  Owner,
  parseDeviceName,
  type Tensor,
  Variable,
} from "@eagerflow/core/runtime";
import { bytesOf, DTYPES, ensure, invalidArgument, sizeOf, type TypedArray } from "@eagerflow/core/tensor";
import type { TF_DataType } from "../constants.ts";
import {
  type Bytes,
  type CArray,
  checkArray,
  type Int64,
  type Out,
  readArray,
  readBool,
  readBytes,
  readFunction,
  readInteger,
  readString,
  type TF_Bool,
} from "../convention/arguments.ts";
import { begin, deleter, plain, report, reporting, waiting } from "../convention/functions.ts";
import { live } from "../convention/misuse.ts";
import { fillBuffer, liveBuffer, type TF_Buffer } from "../objects/buffer.ts";
import { liveContext, type TFE_Context, TFE_Executor } from "../objects/context.ts";
import {
  copyToDevice,
  copyToHandle,
  knownShape,
  liveHandle,
  PackedHandle,
  stillOnItsWay,
  type TFE_TensorHandle,
  unpacked,
} from "../objects/handle.ts";
import { liveOp, type TFE_Op, TFE_OpAttrs } from "../objects/op.ts";
import type { TF_Status } from "../objects/status.ts";
import { type TF_TString, TSTRING_SIZE } from "../objects/string.ts";
import {
  allocate,
  bytesNeeded,
  type Deallocator,
  readDimensions,
  readMemory,
  TF_Tensor,
  viewOf,
} from "../objects/tensor.ts";
import { handleGetter, metadataSwitch } from "./families.ts";

// Contexts

function contextSwitch(name: string, set: (context: Context, isOn: boolean) => void) {
  return reporting(name, undefined, (ctx: TFE_Context, enable: TF_Bool) => set(liveContext(ctx), readBool(enable)));
}

/** Whether an op may run elsewhere when its device is missing or cannot run it. As in C, it starts off. */
export const TFE_ContextSetSoftDevicePlacement = contextSwitch("TFE_ContextSetSoftDevicePlacement", (context, isOn) => {
  context.softPlacement = isOn;
});

/** Whether each op logs its device to the console. */
export const TFE_ContextSetLogDevicePlacement = contextSwitch("TFE_ContextSetLogDevicePlacement", (context, isOn) => {
  context.logsPlacement = isOn;
});

/** It changes nothing: eager ops and functions go through the same compiler either way. */
export const TFE_ContextSetRunEagerOpAsFunction = contextSwitch("TFE_ContextSetRunEagerOpAsFunction", () => undefined);

/** Graphs are collected from calls of functions. Plain ops add none. */
export const TFE_ContextEnableGraphCollection = metadataSwitch("TFE_ContextEnableGraphCollection");

export const TFE_ContextDisableGraphCollection = metadataSwitch("TFE_ContextDisableGraphCollection");

/** `0n`, as for any context that is in no cluster. */
export const TFE_GetContextId = plain("TFE_GetContextId", (ctx: TFE_Context): bigint => {
  liveContext(ctx);
  return 0n;
});

/** Writes the job, replica and task that the local devices' names start with. */
export const TFE_HostAddressSpace = plain("TFE_HostAddressSpace", (ctx: TFE_Context, buf: TF_Buffer): void => {
  liveContext(ctx);
  const data = new TextEncoder().encode(LOCAL_TASK);
  Object.assign(liveBuffer(buf), { data, length: data.length, data_deallocator: null });
});

/** Writes an empty list, as every release build of TensorFlow does. */
export const TFE_GetExecutedOpNames = reporting(
  "TFE_GetExecutedOpNames",
  undefined,
  (ctx: TFE_Context, buf: TF_Buffer): void => {
    liveContext(ctx);
    fillBuffer(buf, new Uint8Array());
  },
);

/** Adds CPU devices until there are `num_cpus`. `prefix` is the local task's name, or empty. */
export const TFE_SetLogicalCpuDevices = reporting(
  "TFE_SetLogicalCpuDevices",
  undefined,
  (ctx: TFE_Context, num_cpus: number, prefix: string | null): void => {
    liveContext(ctx);
    ensure(!prefix || prefix === LOCAL_TASK, () => `The prefix is ${prefix}, but the local task is ${LOCAL_TASK}`);
    ctx.ensureCpus(readInteger(num_cpus));
  },
);

// Executors

/** Streaming concerns only clusters, and the queue bounds itself, so the last two parameters change nothing. */
export const TFE_NewExecutor = plain(
  "TFE_NewExecutor",
  (is_async: TF_Bool, _enable_streaming_enqueue: TF_Bool, _in_flight_nodes_limit: number) =>
    new TFE_Executor(new Executor({ isAsync: readBool(is_async) })),
);

export const TFE_DeleteExecutor = deleter("TFE_DeleteExecutor", TFE_Executor);

export const TFE_ExecutorIsAsync = plain("TFE_ExecutorIsAsync", (executor: TFE_Executor) =>
  Number(live(TFE_Executor, executor).executor.isAsync),
);

/** Waits for every op so far. An asynchronous executor reports its first failure, until that is cleared. */
export const TFE_ExecutorWaitForAllPendingNodes = waiting(
  "TFE_ExecutorWaitForAllPendingNodes",
  undefined,
  (executor: TFE_Executor) => live(TFE_Executor, executor).executor.wait(),
);

/** Lets the executor take ops again. Poisoned handles stay so. */
export const TFE_ExecutorClearError = plain("TFE_ExecutorClearError", (executor: TFE_Executor) =>
  live(TFE_Executor, executor).executor.clearError(),
);

/** Sets the executor of all the context's later ops, since JavaScript has one thread. */
export const TFE_ContextSetExecutorForThread = plain(
  "TFE_ContextSetExecutorForThread",
  (ctx: TFE_Context, executor: TFE_Executor): void => {
    liveContext(ctx).executor = live(TFE_Executor, executor).executor;
  },
);

/** A new reference to the context's executor. */
export const TFE_ContextGetExecutorForThread = plain(
  "TFE_ContextGetExecutorForThread",
  (ctx: TFE_Context) => new TFE_Executor(liveContext(ctx).executor),
);

/** Waits for every op so far, reports the first failure, and clears it. */
export const TFE_ContextAsyncWait = waiting("TFE_ContextAsyncWait", undefined, (ctx: TFE_Context) =>
  liveContext(ctx).wait(),
);

// Handles

/** A tensor of zeros, with exactly the memory that its shape needs. */
export const TFE_AllocateHostTensor = reporting(
  "TFE_AllocateHostTensor",
  null,
  (ctx: TFE_Context, dtype: TF_DataType, dims: CArray<Int64>, num_dims: number) => {
    liveContext(ctx);
    const shape = readDimensions(dims, num_dims);
    return new TF_Tensor(readInteger(dtype), shape, allocate(dtype, bytesNeeded(dtype, shape)));
  },
);

/** `TFE_NewTensorHandle`, on the context's first CPU. */
export const TFE_NewTensorHandleFromTensor = reporting(
  "TFE_NewTensorHandleFromTensor",
  null,
  (ctx: TFE_Context, t: TF_Tensor): TFE_TensorHandle => copyToHandle(live(TF_Tensor, t).view, liveContext(ctx).cpu),
);

/** A handle on the device, with a copy of `data`. `deallocator` is called before it returns, even if it fails. */
export const TFE_NewTensorHandleFromDeviceMemory = reporting(
  "TFE_NewTensorHandleFromDeviceMemory",
  null,
  <Data extends Bytes | TF_TString[] | null, Argument>(
    ctx: TFE_Context,
    device_name: string,
    dtype: TF_DataType,
    dims: CArray<Int64>,
    num_dims: number,
    data: Data,
    len: number,
    deallocator: Deallocator<Data, Argument> | null,
    deallocator_arg: Argument,
  ): TFE_TensorHandle => {
    if (deallocator !== null) readFunction(deallocator);
    let staged: Tensor | undefined;
    try {
      try {
        const view = viewOf(dtype, readDimensions(dims, num_dims), readMemory(dtype, data, len));
        staged = fromHost(view, liveContext(ctx).findDevice(readString(device_name)), true, Owner.internal);
      } finally {
        deallocator?.(data, len, deallocator_arg);
      }
      // A small tensor starts on the host, whatever its device.
      return copyToDevice(staged, ctx, device_name);
    } finally {
      staged?.dispose();
    }
  },
);

/** Joins handles of one dtype and shape on a composite device. An op that takes the result sees them stacked. */
export const TFE_CreatePackedTensorHandle = reporting(
  "TFE_CreatePackedTensorHandle",
  null,
  (ctx: TFE_Context, handles: CArray<TFE_TensorHandle>, num_handles: Out<number>): TFE_TensorHandle =>
    PackedHandle.pack(liveContext(ctx), readArray(handles, checkArray(num_handles)[0], liveHandle)),
);

const snapshots = new WeakMap<Tensor, Uint8Array>();

function snapshotOf(handle: Tensor): Uint8Array {
  ensure(DTYPES[handle.dtype].bytes > 0, () => `The elements of a ${handle.dtype} tensor are not plain bytes`);
  using current = unpacked(handle).share(Owner.internal);
  if (!isAvailable(actual(current.value))) throw stillOnItsWay("memory");
  return bytesOf(current.readSync(true).data as TypedArray);
}

/**
 * The handle's bytes. Values are immutable, so writing to them changes no tensor. It never waits: those of a handle on
 * the GPU are `TF_UNAVAILABLE` until it has been resolved.
 */
export const TFE_TensorHandleDevicePointer = handleGetter("TFE_TensorHandleDevicePointer", null, (h) => {
  const bytes = snapshots.get(h) ?? snapshotOf(h);
  if (!(h instanceof Variable)) snapshots.set(h, bytes);
  return bytes;
});

/** The size of the elements in bytes. */
export const TFE_TensorHandleDeviceMemorySize = handleGetter(
  "TFE_TensorHandleDeviceMemorySize",
  0,
  (h) => sizeOf(knownShape(unpacked(h))) * (h.dtype === "string" ? TSTRING_SIZE : DTYPES[h.dtype].bytes),
);

/** The type in the name of the handle's device, such as `"GPU"`. */
export const TFE_TensorHandleDeviceType = handleGetter(
  "TFE_TensorHandleDeviceType",
  null,
  (h) => parseDeviceName(h.device).type as string,
);

/** The index in the name of the handle's device. */
export const TFE_TensorHandleDeviceID = handleGetter(
  "TFE_TensorHandleDeviceID",
  -1,
  (h) => parseDeviceName(h.device).index as number,
);

/** `TF_OK` for any handle, as in TensorFlow's standard runtime. To learn whether its op failed, resolve it. */
export const TFE_TensorHandleGetStatus = handleGetter("TFE_TensorHandleGetStatus", undefined, (): void => undefined);

// Ops

/** Makes the op a fresh one with no inputs or attrs, which costs less than a new one. A null device leaves none set. */
export function TFE_OpReset(
  op_to_reset: TFE_Op | null,
  op_or_function_name: string,
  raw_device_name: string | null,
  status: TF_Status,
): void {
  try {
    begin(status);
    if (op_to_reset === null) throw invalidArgument("The op to reset is null");
    liveOp(op_to_reset).reset(readString(op_or_function_name));
    if (raw_device_name) op_to_reset.builder.device(readString(raw_device_name));
  } catch (thrown) {
    report("TFE_OpReset", status, thrown);
  }
}

/** The op's attrs, which belong to it and are not to be deleted. */
export const TFE_OpGetAttrs = plain("TFE_OpGetAttrs", (op: TFE_Op): TFE_OpAttrs => liveOp(op).attrsView);

/** Copies those attrs that `op` does not have yet. */
export const TFE_OpAddAttrs = plain("TFE_OpAddAttrs", (op: TFE_Op, attrs: TFE_OpAttrs): void => {
  liveOp(op);
  for (const attr of live(TFE_OpAttrs, attrs).op.attrs) op.setAttr(attr);
});

/** Writes a `NameAttrList` of the op's name and its attrs, defaults included. */
export const TFE_OpAttrsSerialize = reporting(
  "TFE_OpAttrsSerialize",
  undefined,
  (attrs: TFE_OpAttrs, buf: TF_Buffer): void =>
    fillBuffer(buf, toBinary(NameAttrListSchema, live(TFE_OpAttrs, attrs).op.toProto())),
);

/** Sets an attr of any kind from a serialised `AttrValue`. */
export const TFE_OpSetAttrValueProto = reporting(
  "TFE_OpSetAttrValueProto",
  undefined,
  (op: TFE_Op, attr_name: string, proto: Bytes | null, proto_len: number): void => {
    // The message keeps views of the bytes that it was parsed from.
    const value = parseMessage(AttrValueSchema, readBytes(proto, proto_len).slice());
    liveOp(op).setAttrFromProto(readString(attr_name), value);
  },
);
