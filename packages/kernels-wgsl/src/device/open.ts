import type { Backend } from "@eagerflow/core/ir";
import type { GpuBackend } from "./backend.ts";
import { gpuFailure } from "./errors.ts";

export interface GpuOptions {
  /** By default `navigator.gpu`, or on Node, Dawn from the optional `webgpu` package. */
  readonly gpu?: GPU;
  /** Whether an adapter that runs on the CPU will do. */
  readonly acceptsSoftware: boolean;
}

const RAISED_LIMITS = [
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
  "maxComputeWorkgroupStorageSize",
] as const;

const OPTIONAL_FEATURES = ["shader-f16", "subgroups", "timestamp-query"] as const;

/** Without it, SwiftShader takes 690 ms and not 40 to compile a kernel that uses workgroup memory. */
const DAWN_OPTIONS = ["disable-dawn-features=use_vulkan_zero_initialize_workgroup_memory_extension"];

/** Never emptied: Dawn crashes the process if a `GPU` is collected while its device is in use. */
const backends = new Map<GPU, Promise<GpuBackend | undefined>>();
let dawn: Promise<GPU | undefined> | undefined;

async function loadDawn(): Promise<GPU | undefined> {
  // Bundlers leave alone a name that is only known at run time, so an app builds without the package.
  const name = globalThis.process?.versions?.node && "webgpu";
  if (!name) return undefined;
  try {
    const { create } = await import(/* @vite-ignore */ /* webpackIgnore: true */ name);
    return create(DAWN_OPTIONS);
  } catch {
    return undefined;
  }
}

async function hostGpu(): Promise<GPU | undefined> {
  if (globalThis.navigator?.gpu) return navigator.gpu;
  dawn ??= loadDawn();
  return dawn;
}

async function connect(gpu: GPU, acceptsSoftware: boolean): Promise<GpuBackend | undefined> {
  const adapter = await gpu.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) return undefined;
  const { vendor, architecture, description, isFallbackAdapter: isSoftware } = adapter.info;
  if (isSoftware && !acceptsSoftware) return undefined;
  // A program that finds no adapter never loads the GPU's code.
  const { GpuBackend } = await import("./backend.ts").catch((error) => {
    throw gpuFailure("UNAVAILABLE", "The code for the GPU could not be loaded", error);
  });
  const requiredLimits = Object.fromEntries(RAISED_LIMITS.map((name) => [name, adapter.limits[name]]));
  const requiredFeatures = OPTIONAL_FEATURES.filter((name) => adapter.features.has(name));
  const device = await adapter.requestDevice({ requiredLimits, requiredFeatures }).catch((error) => {
    throw gpuFailure("UNAVAILABLE", "The GPU adapter gave no device", error);
  });
  const target = {
    maxBuffers: device.limits.maxStorageBuffersPerShaderStage,
    maxWorkgroupBytes: device.limits.maxComputeWorkgroupStorageSize,
    // WebGPU does not tell. Too high a guess costs a few needless passes, and too low a one leaves cores idle.
    cores: vendor === "nvidia" ? 128 : 32,
    isSoftware,
  };
  const name = adapter.info.device || architecture;
  return new GpuBackend(device, target, [...new Set([vendor, name, description])].filter(Boolean).join(" "));
}

/** The backend of a `GPU`, which later calls share unless its device is lost. Gives nothing if no adapter will do. */
export async function openGpu({ gpu: given, acceptsSoftware }: GpuOptions): Promise<Backend | undefined> {
  const gpu = given ?? (await hostGpu());
  if (gpu === undefined) return undefined;
  const reuse = (backend?: GpuBackend) => (backend && !backend.loss ? backend : connect(gpu, acceptsSoftware));
  const opening = Promise.resolve(backends.get(gpu)).then(reuse, () => reuse());
  backends.set(gpu, opening);
  const backend = await opening;
  return backend?.target.isSoftware && !acceptsSoftware ? undefined : backend;
}
