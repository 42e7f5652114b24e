import { dtypeToCode } from "@eagerflow/core/formats";
import { currentContext, Owner } from "@eagerflow/core/runtime";
import { ensure, sizeOf, UNKNOWN } from "@eagerflow/core/tensor";
import type { TF_DataType } from "../../constants.ts";
import { checkIndex, readInteger, readString } from "../../convention/arguments.ts";
import { deleter, named, plain, reporting, waiting } from "../../convention/functions.ts";
import { live } from "../../convention/misuse.ts";
import { liveContext, type TFE_Context } from "../../objects/context.ts";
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
} from "../../objects/handle.ts";
import { TF_Tensor } from "../../objects/tensor.ts";
import { handleGetter } from "../families.ts";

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

/** The handle's dtype. */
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

/** Frees a handle's debugging information. */
export const TFE_DeleteTensorDebugInfo = deleter("TFE_DeleteTensorDebugInfo", TFE_TensorDebugInfo);

/** The tensor's rank, as its device stores it. */
export const TFE_TensorDebugInfoOnDeviceNumDims = plain(
  "TFE_TensorDebugInfoOnDeviceNumDims",
  (debug_info: TFE_TensorDebugInfo) => live(TFE_TensorDebugInfo, debug_info).shape.length,
);

/** The size of one dimension, as the tensor's device stores it. */
export const TFE_TensorDebugInfoOnDeviceDim = plain(
  "TFE_TensorDebugInfoOnDeviceDim",
  (debug_info: TFE_TensorDebugInfo, dim_index: number) => {
    const { shape } = live(TFE_TensorDebugInfo, debug_info);
    return shape[checkIndex(dim_index, shape.length)];
  },
);
