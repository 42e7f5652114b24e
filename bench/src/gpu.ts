// Counts WebGPU calls, whoever makes them, and reads results for engines that hand out buffers.
import type { Counts } from "./job.ts";

export interface GpuWatch {
  /** These keep growing. */
  totals: Counts;
  errors: string[];
  adapter?: string;
}

/** Wraps WebGPU's prototypes. */
export function watchGpu(): GpuWatch {
  const totals = { dispatches: 0, submits: 0, buffers: 0, bindGroups: 0, pipelines: 0 };
  const watch: GpuWatch = { totals, errors: [] };
  function count<T extends object>(prototype: T, method: keyof T, key: keyof Counts): void {
    const original = prototype[method] as (...args: unknown[]) => unknown;
    Reflect.set(prototype, method, function (this: T, ...args: unknown[]) {
      totals[key]++;
      return original.apply(this, args);
    });
  }
  count(GPUComputePassEncoder.prototype, "dispatchWorkgroups", "dispatches");
  count(GPUComputePassEncoder.prototype, "dispatchWorkgroupsIndirect", "dispatches");
  count(GPUQueue.prototype, "submit", "submits");
  count(GPUDevice.prototype, "createBuffer", "buffers");
  count(GPUDevice.prototype, "createBindGroup", "bindGroups");
  count(GPUDevice.prototype, "createComputePipeline", "pipelines");
  count(GPUDevice.prototype, "createComputePipelineAsync", "pipelines");

  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    const { vendor, architecture, device: model, description } = this.info;
    watch.adapter = [vendor, architecture, model, description].filter(Boolean).join(" ");
    const device = await requestDevice.call(this, descriptor);
    device.addEventListener?.("uncapturederror", (event) => watch.errors.push(event.error.message));
    return device;
  };
  return watch;
}

const stagingBySize = new Map<number, GPUBuffer>();

/** Reads the first `count` floats. */
export async function readBuffer(device: GPUDevice, source: GPUBuffer, count: number): Promise<Float32Array> {
  const size = 4 * count;
  const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
  const staging = stagingBySize.get(size) ?? device.createBuffer({ size, usage });
  stagingBySize.set(size, staging);
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(source, 0, staging, 0, size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  const values = new Float32Array(staging.getMappedRange().slice(0));
  staging.unmap();
  return values;
}
