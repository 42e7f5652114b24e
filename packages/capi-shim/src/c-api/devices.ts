import type { Device } from "@eagerflow/core/runtime";
import { ensure } from "@eagerflow/core/tensor";
import { readInteger } from "../convention/arguments.ts";
import { deleter, plain, reporting } from "../convention/functions.ts";
import { live } from "../convention/misuse.ts";
import { TF_DeviceList } from "../objects/context.ts";

/** Frees a list of devices. */
export const TF_DeleteDeviceList = deleter("TF_DeleteDeviceList", TF_DeviceList);

/** How many devices the list has. */
export const TF_DeviceListCount = plain(
  "TF_DeviceListCount",
  (list: TF_DeviceList) => live(TF_DeviceList, list).devices.length,
);

function deviceGetter<Result, Failure extends Result | null>(
  name: string,
  failure: Failure,
  get: (device: Device) => Result,
) {
  return reporting(name, failure, (list: TF_DeviceList | null, index: number) => {
    ensure(list !== null, () => "The device list is null");
    const { devices } = live(TF_DeviceList, list);
    const device = devices[readInteger(index)];
    ensure(device, () => `The index is ${index}, but must be in [0, ${devices.length})`);
    return get(device);
  });
}

/** The full name, such as `/job:localhost/replica:0/task:0/device:CPU:0`. */
export const TF_DeviceListName = deviceGetter("TF_DeviceListName", null, ({ name }) => name);

/** `"CPU"` or `"GPU"`. */
export const TF_DeviceListType = deviceGetter("TF_DeviceListType", null, ({ type }): string => type);

/** The size of the largest tensor that the device can hold. Neither WebGPU nor Wasm tells how much memory there is. */
export const TF_DeviceListMemoryBytes = deviceGetter("TF_DeviceListMemoryBytes", -1, ({ engine }) =>
  Math.min(engine.backend.maxBufferBytes, Number.MAX_SAFE_INTEGER),
);

/** A random number, never 0, that tells this life of the device from any other. */
export const TF_DeviceListIncarnation = deviceGetter("TF_DeviceListIncarnation", 0n, (device) => device.incarnation);
