import type { BackendStatistics } from "@eagerflow/core/ir";
import { failureOf, gpuFailure, type Resource } from "./errors.ts";

export interface Block extends Resource {
  readonly id: number;
  readonly buffer: GPUBuffer;
  readonly size: number;
  /** Commands that name it and are not yet submitted. */
  queuedUses: number;
  /** The pool's `sweep` count when it was last given back. */
  freedAt: number;
}

export type MemoryStatistics = Pick<BackendStatistics, "buffersCreated" | "bytesInUse" | "peakBytes" | "bytesReserved">;

const SMALLEST_BLOCK = 256;
/** Free blocks may hold twice the most that was ever in use, and this much more, before a new one displaces them. */
const SPARE_BYTES = 16 << 20;

/** Four sizes to each doubling, so that at most a fifth of a block is wasted. */
function sizeClass(bytes: number): number {
  const step = Math.max(SMALLEST_BLOCK, 2 ** (29 - Math.clz32(bytes)));
  return Math.ceil(bytes / step) * step;
}

/** Buffers of one usage, kept for reuse. */
export class Pool {
  readonly #device: GPUDevice;
  readonly #usage: number;
  readonly #maxBytes: number;
  readonly #statistics: MemoryStatistics;
  /** By size, youngest first. Always taking the oldest makes a repeated program meet its bind groups again. */
  readonly #free = new Map<number, Block[]>();
  #sweeps = 0;

  constructor(device: GPUDevice, usage: number, maxBytes: number, statistics: MemoryStatistics) {
    this.#device = device;
    this.#usage = usage;
    this.#maxBytes = maxBytes;
    this.#statistics = statistics;
  }

  /** A block that `isForUpload` has no queued use, since an upload overtakes the queue. */
  take(bytes: number, isForUpload = false): Block {
    if (bytes > this.#maxBytes) {
      throw gpuFailure(
        "RESOURCE_EXHAUSTED",
        `The GPU cannot hold ${bytes} bytes in one tensor`,
        `its limit is ${this.#maxBytes}`,
      );
    }
    const size = Math.min(sizeClass(bytes), this.#maxBytes);
    const free = this.#free.get(size) ?? [];
    const position = free.findLastIndex((block) => !block.failure && !(isForUpload && block.queuedUses > 0));
    const block = position < 0 ? this.#create(size) : free.splice(position, 1)[0];
    this.#statistics.bytesInUse += size;
    this.#statistics.peakBytes = Math.max(this.#statistics.peakBytes, this.#statistics.bytesInUse);
    return block;
  }

  give(block: Block): void {
    this.#statistics.bytesInUse -= block.size;
    block.freedAt = this.#sweeps;
    const free = this.#free.get(block.size) ?? [];
    this.#free.set(block.size, free);
    free.splice(free.findLastIndex(({ id }) => id > block.id) + 1, 0, block);
    if (block.failure) this.#release(({ failure }) => failure !== undefined);
  }

  /** Destroys the blocks that have been free since before the last sweep. Says whether any are left. */
  sweep(): boolean {
    this.#release(({ freedAt }) => freedAt < this.#sweeps);
    this.#sweeps++;
    return this.#free.size > 0;
  }

  trim(): void {
    this.#release(() => true);
  }

  #release(isUnwanted: (block: Block) => boolean): void {
    for (const [size, free] of this.#free) {
      const kept = free.filter((block) => {
        if (block.queuedUses > 0 || !isUnwanted(block)) return true;
        block.buffer.destroy();
        this.#statistics.bytesReserved -= size;
        return false;
      });
      if (kept.length > 0) this.#free.set(size, kept);
      else this.#free.delete(size);
    }
  }

  #create(size: number): Block {
    const statistics = this.#statistics;
    const hasTooMany = () => statistics.bytesReserved - statistics.bytesInUse > 2 * statistics.peakBytes + SPARE_BYTES;
    if (hasTooMany()) this.#release(hasTooMany);
    const what = `The GPU could not allocate ${size} bytes`;
    let buffer: GPUBuffer | undefined;
    let refusal: unknown;
    const outcome = failureOf(this.#device, what, () => {
      try {
        buffer = this.#device.createBuffer({ size, usage: this.#usage });
      } catch (error) {
        refusal = error;
      }
    });
    if (buffer === undefined) throw gpuFailure("RESOURCE_EXHAUSTED", what, refusal);
    const pending = outcome.then((failure) => {
      Object.assign(block, { pending: undefined, failure });
      if (failure) this.trim();
    });
    const block: Block = {
      id: statistics.buffersCreated++,
      buffer,
      size,
      queuedUses: 0,
      freedAt: 0,
      pending,
      failure: undefined,
    };
    statistics.bytesReserved += size;
    return block;
  }
}
