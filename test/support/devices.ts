import * as tf from "eagerflow";
import { inject } from "vitest";
import { hostGpu } from "./gpu.ts";
import { reportMissing } from "./missing.ts";

export type DeviceType = "CPU" | "GPU";

export const hasGpu: boolean = inject("hasGpu");

/** The devices that this machine can test, for `test.each` and `describe.each`. */
export const devices: DeviceType[] = hasGpu ? ["CPU", "GPU"] : ["CPU"];

if (!hasGpu) reportMissing("GPU suites", "there is no WebGPU adapter");

/** Makes `device` the default device, and gives the new context. */
export async function useDevice(device: DeviceType, options: { threads?: number } = {}): Promise<tf.Context> {
  return tf.init({ ...options, device, gpu: device === "GPU" ? await hostGpu() : undefined });
}
