import type * as onnxruntime from "onnxruntime-web";
import type { Tensor } from "onnxruntime-web";
import { sizeOf } from "../arrays.ts";
import { readBuffer } from "../gpu.ts";
import type { Job } from "../job.ts";
import { mapValues } from "../records.ts";
import type { Workload } from "../workloads/index.ts";
import { type Engine, inBrowser, packageUrl, type Runner } from "./engine.ts";
import { TO_NCHW, writeModel } from "./ort-model.ts";

type Ort = typeof onnxruntime;

/** onnxruntime uploads straight from shared memory, which a browser accepts and Dawn on Node does not. */
function acceptSharedMemory(): void {
  const { writeBuffer } = GPUQueue.prototype;
  GPUQueue.prototype.writeBuffer = function (this: GPUQueue, ...args: Parameters<GPUQueue["writeBuffer"]>) {
    const [buffer, offset, data, from = 0, length] = args;
    const isView = ArrayBuffer.isView(data);
    if (!((isView ? data.buffer : data) instanceof SharedArrayBuffer)) return Reflect.apply(writeBuffer, this, args);
    const view = isView ? (data as Uint8Array) : new Uint8Array(data);
    return writeBuffer.call(this, buffer, offset, view.slice(from, length === undefined ? undefined : from + length));
  };
}

async function importOrt({ device, threads }: Job): Promise<Ort> {
  if (!inBrowser && device === "gpu") acceptSharedMemory();
  const [entry, variant] = device === "gpu" ? ["webgpu", ".asyncify"] : [inBrowser ? "wasm" : "node", ""];
  const folder = packageUrl("onnxruntime-web/dist/");
  const ort: Ort = await import(`${folder}ort.${entry}.min.mjs`);
  const stem = `${folder}ort-wasm-simd-threaded${variant}`;
  ort.env.wasm.wasmPaths = { mjs: `${stem}.mjs`, wasm: `${stem}.wasm` };
  ort.env.wasm.numThreads = device === "cpu" ? threads : 1;
  ort.env.logLevel = "error";
  return ort;
}

async function cpuRunner(ort: Ort, model: Uint8Array): Promise<Runner<Record<string, Tensor>, Tensor>> {
  const session = await ort.InferenceSession.create(model, {
    executionProviders: ["wasm"],
    graphOptimizationLevel: "all",
  });
  return {
    // onnxruntime lowers this if it could not have them.
    threads: ort.env.wasm.numThreads,
    upload: (inputs) => mapValues(inputs, ({ values, shape }) => new ort.Tensor("float32", values, shape)),
    step: async (feed) => (await session.run(feed))[session.outputNames[0]],
    read: (result) => result.data as Float32Array,
    free: (result) => result.dispose(),
  };
}

/**
 * Inputs live in fixed GPU buffers, which graph capture requires. The output buffer is the session's own: with capture,
 * 1.31 keeps using a caller's output buffer after releasing its handle.
 */
async function gpuRunner(
  ort: Ort,
  model: Uint8Array,
  workload: Workload,
  enableGraphCapture: boolean,
): Promise<Runner<Record<string, GPUBuffer>, Tensor>> {
  const session = await ort.InferenceSession.create(model, {
    executionProviders: [{ name: "webgpu", validationMode: "disabled" }],
    graphOptimizationLevel: "all",
    preferredOutputLocation: "gpu-buffer",
    enableGraphCapture,
  });
  const device = (await ort.env.webgpu.device) as GPUDevice;
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
  const allocate = (shape: number[]) => device.createBuffer({ size: Math.ceil(sizeOf(shape) / 4) * 16, usage });
  const fixedInputs = mapValues(workload.inputs, ({ shape }) =>
    ort.Tensor.fromGpuBuffer(allocate(shape), { dataType: "float32", dims: shape }),
  );
  return {
    upload: (inputs) =>
      mapValues(inputs, ({ values, shape }) => {
        const buffer = allocate(shape);
        device.queue.writeBuffer(buffer, 0, values);
        return buffer;
      }),
    async stage(feed) {
      const encoder = device.createCommandEncoder();
      for (const [name, buffer] of Object.entries(feed)) {
        encoder.copyBufferToBuffer(buffer, 0, fixedInputs[name].gpuBuffer, 0, buffer.size);
      }
      device.queue.submit([encoder.finish()]);
      await device.queue.onSubmittedWorkDone();
    },
    step: async () => (await session.run(fixedInputs))[session.outputNames[0]],
    read: (result) => readBuffer(device, result.gpuBuffer, result.size),
    readOne: (result) => readBuffer(device, result.gpuBuffer, 1),
    free: (result) => result.dispose(),
  };
}

export const engine: Engine = {
  // The WebGPU provider works in NHWC. It is fed that, behind Transpose nodes that its optimiser cancels.
  layout: ({ device }) => ({
    filter: [3, 2, 0, 1],
    depthwise: [2, 3, 0, 1],
    image: device === "cpu" ? TO_NCHW : undefined,
  }),
  plan(job, workload, parameters) {
    const model = writeModel(workload, parameters, engine.layout(job));
    return async () => {
      const ort = await importOrt(job);
      const captures = job.engine === "ort-capture";
      return () => (job.device === "gpu" ? gpuRunner(ort, model, workload, captures) : cpuRunner(ort, model));
    };
  },
};
