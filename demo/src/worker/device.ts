// Opens a device, and explains the choice.
import * as tf from "eagerflow";

export interface DeviceReport {
  type: string;
  description: string;
  reasons: string[];
}

async function whyNoGpu(): Promise<string> {
  if (!isSecureContext) return "WebGPU needs HTTPS or localhost, and this page has neither.";
  if (!navigator.gpu) return "This browser has no WebGPU.";
  const adapter = await navigator.gpu.requestAdapter();
  if (!adapter) return "This browser has WebGPU, but offers no adapter. The GPU or its driver may be blocked.";
  return "The only WebGPU adapter here is emulated in software, and is slower than the CPU.";
}

async function reasonsFor(type: string, wanted: string | undefined): Promise<string[]> {
  if (type === "GPU") return [wanted ? "You chose the GPU." : "This browser offers a hardware GPU through WebGPU."];
  const reason = wanted === "CPU" ? "You chose the CPU." : await whyNoGpu();
  return crossOriginIsolated ? [reason] : [reason, "There is one thread, since the page is not cross-origin isolated."];
}

let isLost = false;

/** Opens a GPU again if the last one was lost, as after a driver's reset. */
export async function replaceLostDevice(): Promise<void> {
  if (isLost) await openDevice("GPU");
}

/** Falls back on the CPU if the GPU is wanted and cannot be had. */
export async function openDevice(wanted: string | undefined): Promise<DeviceReport> {
  let failure: string | undefined;
  isLost = false;
  const onDeviceLost = () => (isLost = true);
  const { defaultDevice } = await tf.init({ device: wanted, onDeviceLost }).catch(async (error: Error) => {
    const hasAdapter = await navigator.gpu?.requestAdapter();
    failure = `The GPU could not be opened. ${hasAdapter ? error.message : await whyNoGpu()}`;
    return tf.init({ device: "CPU" });
  });
  const { type, description } = defaultDevice;
  return { type, description, reasons: failure ? [failure] : await reasonsFor(type, wanted) };
}
