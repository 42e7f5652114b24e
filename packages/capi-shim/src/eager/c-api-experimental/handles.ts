import { customDeviceOf } from "@eagerflow/core/devices";
import { actual, fromHost, isAvailable, Owner, parseDeviceName, type Tensor, Variable } from "@eagerflow/core/runtime";
import { bytesOf, DTYPES, ensure, sizeOf, type TypedArray } from "@eagerflow/core/tensor";
import type { TF_DataType } from "../../constants.ts";
import {
  type Bytes,
  type CArray,
  checkArray,
  type Int64,
  type Out,
  readArray,
  readFunction,
  readInteger,
  readString,
} from "../../convention/arguments.ts";
import { reporting } from "../../convention/functions.ts";
import { live } from "../../convention/misuse.ts";
import { liveContext, type TFE_Context } from "../../objects/context.ts";
import { CallbackDevice } from "../../objects/custom-device.ts";
import {
  copyToDevice,
  copyToHandle,
  knownShape,
  liveHandle,
  PackedHandle,
  stillOnItsWay,
  type TFE_TensorHandle,
  unpacked,
} from "../../objects/handle.ts";
import type { TF_Status } from "../../objects/status.ts";
import { type TF_TString, TSTRING_SIZE } from "../../objects/string.ts";
import {
  allocate,
  bytesNeeded,
  type Deallocator,
  readDimensions,
  readMemory,
  TF_Tensor,
  viewOf,
} from "../../objects/tensor.ts";
import { handleGetter } from "../families.ts";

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

/**
 * Joins handles of one dtype and shape on a composite device. An op that takes the result sees them stacked.
 * If one is on a custom device, that device packs them.
 */
export const TFE_CreatePackedTensorHandle = reporting(
  "TFE_CreatePackedTensorHandle",
  null,
  (ctx: TFE_Context, handles: CArray<TFE_TensorHandle>, num_handles: Out<number>): TFE_TensorHandle => {
    const context = liveContext(ctx);
    const components = readArray(handles, checkArray(num_handles)[0], liveHandle);
    const device = components.map(customDeviceOf).find((each) => each?.isListed === false);
    return device === undefined ? PackedHandle.pack(context, components) : device.pack(components);
  },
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
 * the GPU are `TF_UNAVAILABLE` until it has been resolved. For a handle of a custom device, it gives the `data` that
 * the handle was made with.
 */
export const TFE_TensorHandleDevicePointer = handleGetter("TFE_TensorHandleDevicePointer", null, (h): unknown => {
  const device = customDeviceOf(h);
  if (device instanceof CallbackDevice) return device.dataOf(h).data;
  const bytes = snapshots.get(h) ?? snapshotOf(h);
  if (!(h instanceof Variable)) snapshots.set(h, bytes);
  return bytes;
}) as <Data = Uint8Array>(h: TFE_TensorHandle | null, status: TF_Status) => Data | null;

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
