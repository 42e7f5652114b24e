import { dtypeFromCode } from "@eagerflow/core/formats";
import type { Context, Device } from "@eagerflow/core/runtime";
import { ensure } from "@eagerflow/core/tensor";
import type { TF_DataType } from "../../constants.ts";
import { readFunction, readInteger, readString } from "../../convention/arguments.ts";
import { plain, reporting } from "../../convention/functions.ts";
import { unexpected } from "../../convention/misuse.ts";
import { liveContext, type TFE_Context } from "../../objects/context.ts";
import {
  CallbackDevice,
  type TFE_CustomDevice,
  type TFE_CustomDeviceTensorHandle,
} from "../../objects/custom-device.ts";
import type { TFE_TensorHandle } from "../../objects/handle.ts";

export type { TFE_CustomDevice, TFE_CustomDeviceTensorHandle };

function checkMembers<Struct>(struct: Struct, kind: string, required: readonly (keyof Struct)[]): void {
  if (typeof struct !== "object" || struct === null) throw unexpected(`a ${kind}`, struct);
  for (const member of required) readFunction(struct[member]);
}

function deviceNamed(context: Context, name: string): Device | undefined {
  return context.devices.find((device) => device.name === readString(name));
}

/**
 * Adds a device, under a full name that is new. `delete_device` is called when the context is deleted, or at once if
 * the device is refused.
 */
export const TFE_RegisterCustomDevice = reporting(
  "TFE_RegisterCustomDevice",
  undefined,
  <Info>(ctx: TFE_Context, device: TFE_CustomDevice<Info>, device_name: string, device_info: Info): void => {
    const context = liveContext(ctx);
    const name = readString(device_name);
    const members = ["copy_tensor_to_device", "copy_tensor_from_device", "execute", "delete_device"] as const;
    checkMembers(device, "TFE_CustomDevice", members);
    try {
      const added = new CallbackDevice(context, name, device as TFE_CustomDevice, device_info);
      context.addDevice(added);
      context.state(added, () => added);
    } catch (error) {
      device.delete_device(device_info);
      throw error;
    }
  },
);

/** Whether a custom device has this full name. A worker or a task of a cluster is not one. */
export const TFE_IsCustomDevice = plain("TFE_IsCustomDevice", (ctx: TFE_Context, device_name: string): number => {
  return Number(deviceNamed(liveContext(ctx), device_name)?.isListed === false);
});

/** A handle on a custom device. `TFE_TensorHandleDevicePointer` gives `data` back; `methods` give its shape. */
export const TFE_NewCustomDeviceTensorHandle = reporting(
  "TFE_NewCustomDeviceTensorHandle",
  null,
  <Data>(
    ctx: TFE_Context,
    device_name: string,
    dtype: TF_DataType,
    data: Data,
    methods: TFE_CustomDeviceTensorHandle<Data>,
  ): TFE_TensorHandle => {
    const device = deviceNamed(liveContext(ctx), device_name);
    checkMembers(methods, "TFE_CustomDeviceTensorHandle", ["num_dims", "dim", "deallocator"]);
    try {
      ensure(device instanceof CallbackDevice, () => `TFE_RegisterCustomDevice has not been given ${device_name}`);
      const contents = { data, methods: methods as TFE_CustomDeviceTensorHandle };
      return device.newHandle(dtypeFromCode(readInteger(dtype)), contents);
    } catch (error) {
      methods.deallocator(data);
      throw error;
    }
  },
);
