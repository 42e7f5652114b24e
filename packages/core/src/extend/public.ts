// What `eagerflow/extend` exports.

export { CustomDevice, type DeviceCall, type DeviceOp } from "../devices/index.ts";
export { attr } from "../table/index.ts";
export { CancellationManager, cancellable } from "./cancellation.ts";
