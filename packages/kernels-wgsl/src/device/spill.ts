// A kernel with a buffer or scratch that is too large to bind runs on the CPU, at its place in the queue: its inputs are
// read, and its results are copied from blocks that stay pending until they are computed.
import type { Backend, Kernel } from "@eagerflow/core/ir";
import { DTYPES, type HostData, toStatusError } from "@eagerflow/core/tensor";
import { gpuFailure } from "./errors.ts";
import { type Block, wholeWords } from "./pool.ts";
import type { GpuBuffer, Queue } from "./queue.ts";

export function spillKernel(
  backend: Backend<GpuBuffer>,
  queue: Queue,
  kernel: Kernel,
  buffers: readonly GpuBuffer[],
  parameters: Uint32Array,
): void {
  const reads = kernel.buffers.map(({ slot, access }) => access === "write" || backend.read(buffers[slot]));
  const results = Promise.all(reads).then((contents) => backend.spill?.(kernel, buffers, contents, parameters));
  for (const [position, { slot, access }] of kernel.buffers.entries()) {
    if (access === "read") continue;
    const result = results.then((all) => all?.[position] as HostData);
    // Only a read reports the failure.
    result.catch(() => undefined);
    if (buffers[slot].spilled) buffers[slot].spilled = result;
    else fillLater(backend, queue, buffers[slot], result);
  }
}

function fillLater(backend: Backend<GpuBuffer>, queue: Queue, target: GpuBuffer, result: Promise<HostData>): void {
  const { dtype, length } = target;
  const unlessAwaited = gpuFailure("RESOURCE_EXHAUSTED", "A large kernel has to run on the CPU", "await a read first");
  const block = { queuedUses: 0, size: 0, unlessAwaited } as Block;
  let upload: GpuBuffer | undefined;
  const fill = async () => {
    try {
      const uploaded = backend.upload(dtype, await result);
      await uploaded.block.pending;
      if (block.failure) return backend.free(uploaded);
      upload = uploaded;
      Object.assign(block, { buffer: upload.block.buffer, failure: upload.block.failure });
    } catch (error) {
      block.failure ??= toStatusError(error);
    } finally {
      block.pending = block.unlessAwaited = undefined;
    }
  };
  block.pending = fill();
  queue.add({
    kind: "copy",
    buffers: [{ block, dtype, length, failure: undefined }, target],
    written: [target],
    bytes: wholeWords(length * DTYPES[dtype].bytes),
    onSubmitted: () => upload && backend.free(upload),
  });
}
