import type { Block, Heap } from "../memory/heap.ts";
import type { KernelModule } from "../module.ts";
import type { WasmPass } from "../schedules/plan.ts";
import { type Job, ThreadPool } from "./pool.ts";

/** A running call never leaves the engine's first, slow code, so even one thread makes a long pass several calls. */
const CALL_CYCLES = 1_000_000;
const MAX_CALLS = 16;

/** A job this long is left to the workers until its result is needed, so that the caller can do other things. */
const BACKGROUND_CYCLES = 200_000;

/** The scratch that each thread keeps between passes, and so in its cache. A pass that needs more borrows it. */
const SCRATCH_BYTES = 1 << 19;

const MAX_THREADS = 64;

/** Runs passes, one at a time, on as many threads as they deserve. */
export class Dispatcher {
  readonly #heap: Heap;
  #pool: ThreadPool | undefined;
  #scratch: Block | undefined;
  #running: { readonly pool: ThreadPool; readonly job: Job } | undefined;
  #resizing: Promise<void> = Promise.resolve();

  constructor(heap: Heap) {
    this.#heap = heap;
  }

  get threads(): number {
    return this.#pool === undefined || this.#pool.isStopped ? 1 : this.#pool.threads;
  }

  /** Whether `finish` must be called before anything writes to the heap, or reads what the last pass writes. */
  get isRunning(): boolean {
    return this.#running !== undefined;
  }

  /** Whether the last pass has work left that the caller could take on. */
  get hasWorkLeft(): boolean {
    return this.#running?.pool.hasUnclaimedPieces ?? false;
  }

  setThreads(count: number): Promise<void> {
    const threads = this.#heap.isShared && count >= 2 ? Math.min(Math.floor(count), MAX_THREADS) : 1;
    this.#resizing = this.#resizing.then(async () => {
      if (threads === this.threads) return;
      this.#pool?.stop();
      this.#pool = threads === 1 ? undefined : await ThreadPool.start(this.#heap.memory, threads);
    });
    return this.#resizing;
  }

  run(module: KernelModule, pass: WasmPass, parameters: Uint32Array): void {
    const scratchBytes = pass.scratchBytes(parameters);
    if (scratchBytes <= SCRATCH_BYTES) {
      this.#runUnits(module, pass, parameters, scratchBytes === 0 ? 0 : this.#keptScratch(), SCRATCH_BYTES);
      return;
    }
    const borrowed = this.#heap.allocate(scratchBytes * this.threads);
    try {
      this.#runUnits(module, pass, parameters, borrowed.address, scratchBytes);
    } finally {
      this.#heap.release(borrowed);
    }
  }

  finish(): void {
    const running = this.#running;
    this.#running = undefined;
    running?.pool.finish(running.job);
  }

  #keptScratch(): number {
    const bytes = SCRATCH_BYTES * this.threads;
    if (this.#scratch?.bytes !== bytes) {
      const block = this.#heap.allocate(bytes);
      if (this.#scratch !== undefined) this.#heap.release(this.#scratch);
      this.#scratch = block;
    }
    return this.#scratch.address;
  }

  #runUnits(module: KernelModule, pass: WasmPass, parameters: Uint32Array, scratch: number, scratchBytes: number) {
    const { entry } = pass;
    const units = pass.units(parameters);
    const cycles = pass.cycles(parameters);
    const pool = this.#pool;
    const pieces = pool?.piecesFor(units, cycles) ?? 1;
    if (pool !== undefined && pieces > 1) {
      const job = { module, entry, units, pieces, cycles, scratch, scratchBytes };
      pool.begin(job);
      if (cycles < BACKGROUND_CYCLES) pool.finish(job);
      else this.#running = { pool, job };
      return;
    }
    const call = module.entries[entry];
    const step = cycles <= CALL_CYCLES ? units : Math.ceil(units / Math.min(MAX_CALLS, cycles / CALL_CYCLES));
    for (let start = 0; start < units; start += step) call(start, Math.min(units, start + step), scratch);
  }
}
