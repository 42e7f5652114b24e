// Counts WebGPU calls, whoever makes them, and reads results for engines that hand out buffers.
import type { Counts } from "./job.ts";

export interface GpuWatch {
  /** These keep growing. */
  totals: Counts;
  errors: string[];
  adapter?: string;
  device?: GPUDevice;
}

const MAX_TIMESTAMPS = 4096;

/** The device's milliseconds in the compute passes that `work` makes. It has none without timestamps, or past 2,048. */
export async function timeKernels({ device }: GpuWatch, work: () => Promise<unknown>): Promise<number | undefined> {
  if (!device?.features.has("timestamp-query")) return undefined;
  const querySet = device.createQuerySet({ type: "timestamp", count: MAX_TIMESTAMPS });
  const { prototype } = GPUCommandEncoder;
  const { beginComputePass } = prototype;
  let count = 0;
  prototype.beginComputePass = function (descriptor = {}) {
    // A pass that is timed already is a tuner's trial.
    if (descriptor.timestampWrites) return beginComputePass.call(this, descriptor);
    const timestampWrites = { querySet, beginningOfPassWriteIndex: count++, endOfPassWriteIndex: count++ };
    return beginComputePass.call(this, count > MAX_TIMESTAMPS ? descriptor : { ...descriptor, timestampWrites });
  };
  try {
    await work();
  } finally {
    prototype.beginComputePass = beginComputePass;
  }
  if (count === 0 || count > MAX_TIMESTAMPS) return undefined;
  const resolved = device.createBuffer({
    size: 8 * count,
    usage: GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC,
  });
  const encoder = device.createCommandEncoder();
  encoder.resolveQuerySet(querySet, 0, count, resolved, 0);
  device.queue.submit([encoder.finish()]);
  const stamps = new BigInt64Array((await readBuffer(device, resolved, 2 * count)).buffer);
  return Number(stamps.reduce((sum, stamp, index) => (index % 2 ? sum + stamp : sum - stamp), 0n)) / 1e6;
}

/** Waits until the device has had a second with no new work, for at most `seconds`. */
export async function settle({ totals }: GpuWatch, seconds: number): Promise<void> {
  const end = performance.now() + 1000 * seconds;
  for (let before = -1; before !== totals.submits + totals.pipelines && performance.now() < end; ) {
    before = totals.submits + totals.pipelines;
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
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
    const clock = this.features.has("timestamp-query") ? (["timestamp-query"] as const) : [];
    const requiredFeatures = [...new Set([...(descriptor?.requiredFeatures ?? []), ...clock])];
    const device = await requestDevice.call(this, { ...descriptor, requiredFeatures });
    watch.device = device;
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
