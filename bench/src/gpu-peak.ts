// What the adapter can do at best: a shader of nothing but multiply-adds, and a copy from buffer to buffer.
import type { Job } from "./job.ts";
import type { Work } from "./work.ts";

const THREADS = 256;
const CHAINS = 8;
const STEPS = 8;
const ROUNDS = 128;

/** Independent chains hide the latency of each. The operands come from memory, so that nothing folds. */
function multiplyAddShader(): string {
  const sums = Array.from({ length: CHAINS }, (_, chain) => `sum${chain}`);
  const step = sums.map((sum) => `${sum} = fma(${sum}, factor, offset);`).join("\n");
  return `@group(0) @binding(0) var<storage, read_write> values: array<vec4f>;
    @compute @workgroup_size(${THREADS}) fn main(@builtin(local_invocation_index) thread: u32) {
      let factor = values[thread] + 0.5;
      let offset = values[thread + ${THREADS}] + 0.25;
      ${sums.map((sum, chain) => `var ${sum} = offset * ${chain + 1}f;`).join("\n")}
      for (var round = 0; round < ${ROUNDS}; round++) { ${step.repeat(STEPS)} }
      let total = ${sums.join(" + ")};
      if (dot(total, vec4f(1)) < 0) { values[thread] = total; }
    }`;
}

/** Doubles `count` until a submit lasts long enough to hide its own cost. Gives the best of three, in counts a second. */
async function bestRate(device: GPUDevice, ms: number, encode: (encoder: GPUCommandEncoder, count: number) => void) {
  async function time(count: number): Promise<number> {
    const encoder = device.createCommandEncoder();
    encode(encoder, count);
    const commands = encoder.finish();
    const start = performance.now();
    device.queue.submit([commands]);
    await device.queue.onSubmittedWorkDone();
    return performance.now() - start;
  }
  let count = 1;
  await time(count);
  while (count < 4096 && (await time(count)) < ms) count *= 2;
  return (1000 * count) / Math.min(await time(count), await time(count), await time(count));
}

export async function measureGpuPeak({ size }: Job): Promise<Work> {
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) throw new Error("this host has no adapter");
  const device = await adapter.requestDevice();
  // The larger copy is past any GPU's cache.
  const [ms, groups, bytes] = size === "tiny" ? [20, 4, 16 << 20] : [100, 256, 256 << 20];
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
  const [values, from, to] = [32 * THREADS, bytes, bytes].map((size) => device.createBuffer({ size, usage }));
  const module = device.createShaderModule({ code: multiplyAddShader() });
  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute: { module } });
  const entries = [{ binding: 0, resource: { buffer: values } }];
  const bindGroup = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  const grids = await bestRate(device, ms, (encoder, count) => {
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindGroup);
    pass.dispatchWorkgroups(groups, count);
    pass.end();
  });
  const copies = await bestRate(device, ms, (encoder, count) => {
    for (let left = count; left > 0; left--) {
      const [source, target] = left % 2 ? [from, to] : [to, from];
      encoder.copyBufferToBuffer(source, 0, target, 0, bytes);
    }
  });
  return { flops: grids * groups * THREADS * ROUNDS * STEPS * CHAINS * 4 * 2, bytes: copies * 2 * bytes };
}
