export { type DeviceType, devices, hasGpu, useDevice } from "./devices.ts";
export { hostGpu } from "./gpu.ts";
export { reportMissing } from "./missing.ts";
