// Devices that take whole ops. Nothing that loads at start-up may import this folder.
export type { DeviceCall, DeviceOp } from "./contract.ts";
export { CustomDevice, customDeviceOf } from "./custom-device.ts";
export { labelled } from "./transfers.ts";
