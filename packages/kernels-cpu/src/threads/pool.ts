import { StatusError } from "@eagerflow/core/tensor";
import type { KernelModule } from "../module.ts";
import { CONTROL, runPiece } from "./protocol.ts";
import { startWorker } from "./workers.ts";

/** The least work, in cycles, that repays handing a piece to a worker that is awake. */
const PIECE_CYCLES = 8000;

/** A thread's share of a job is cut further only when it is longer than this. */
const SHARE_CYCLES = 24_000;

/** Enough pieces for each thread that the last to finish holds up the others only briefly. */
const PIECES_PER_THREAD = 24;

/** Waking the workers costs the caller a system call, so it waits until this much work has gone by without them. */
const WAKING_CYCLES = 400_000;

/** A worker is taken for dead if no piece ends in this time, plus a hundred times what one should take. */
const PATIENCE_MS = 20_000;
const CYCLES_PER_MS = 2e6;

/** One pass of a kernel. Each thread gets `scratchBytes` of its own, from `scratch` on. */
export interface Job {
  readonly module: KernelModule;
  readonly entry: number;
  readonly units: number;
  readonly pieces: number;
  readonly cycles: number;
  readonly scratch: number;
  readonly scratchBytes: number;
}

/** Workers that help the calling thread with one job at a time. */
export class ThreadPool {
  readonly threads: number;
  readonly #control: Int32Array;
  #cyclesAlone = 0;
  #mayBlock = true;

  private constructor(threads: number) {
    this.threads = threads;
    this.#control = new Int32Array(new SharedArrayBuffer(4 * (CONTROL.taken + threads * CONTROL.takenPitch)));
  }

  /** `undefined` if the workers cannot all be started. */
  static async start(memory: WebAssembly.Memory, threads: number): Promise<ThreadPool | undefined> {
    const pool = new ThreadPool(threads);
    const starting = Array.from({ length: threads - 1 }, (_, worker) =>
      startWorker({ memory, control: pool.#control, thread: worker + 1, threads }, () => pool.stop()),
    );
    if ((await Promise.all(starting)).includes(undefined)) pool.stop();
    return pool.isStopped ? undefined : pool;
  }

  get isStopped(): boolean {
    return this.#control[CONTROL.stopped] !== 0;
  }

  stop(): void {
    Atomics.store(this.#control, CONTROL.stopped, 1);
    this.#wake();
  }

  /** How many pieces to cut a job into. With 1, the caller should do it alone. */
  piecesFor(units: number, cycles: number): number {
    const { threads } = this;
    const pieces = Math.min(units, Math.floor(cycles / PIECE_CYCLES));
    if (pieces < 2 || this.isStopped) return 1;
    if (this.#control[CONTROL.asleep] !== 0) {
      this.#cyclesAlone += cycles;
      if (this.#cyclesAlone < WAKING_CYCLES) return 1;
      this.#cyclesAlone = 0;
      this.#wake();
    }
    if (pieces <= threads) return pieces;
    // Smaller pieces balance better and cost more, and the two effects meet near the square root.
    const each = Math.min(PIECES_PER_THREAD, Math.ceil(Math.sqrt(cycles / SHARE_CYCLES / threads)));
    return Math.min(units, each * threads);
  }

  /** Sets the workers going. Nothing that the job uses may be touched until `finish` returns. */
  begin(job: Job): void {
    const { module, entry, units, pieces, scratch, scratchBytes } = job;
    const control = this.#control;
    const { threads } = this;
    control[CONTROL.record] = module.publish();
    control[CONTROL.module] = module.id;
    control[CONTROL.entry] = entry;
    control[CONTROL.units] = units;
    control[CONTROL.pieces] = pieces;
    control[CONTROL.scratch] = scratch;
    control[CONTROL.scratchBytes] = scratchBytes;
    control[CONTROL.unfinished] = pieces;
    for (let share = 0; share < threads; share++) control[CONTROL.taken + share * CONTROL.takenPitch] = 0;
    Atomics.store(control, CONTROL.unclaimed, pieces);
  }

  get hasUnclaimedPieces(): boolean {
    return Atomics.load(this.#control, CONTROL.unclaimed) > 0;
  }

  /** Joins in the job that was begun, and returns when all of it is done. */
  finish({ module, entry, pieces, cycles }: Job): void {
    const control = this.#control;
    const { threads } = this;
    let failure: unknown;
    while (Atomics.sub(control, CONTROL.unclaimed, 1) > 0) {
      try {
        runPiece(CONTROL, control, 0, threads, module.entries[entry]);
      } catch (error) {
        failure = error;
      }
      Atomics.sub(control, CONTROL.unfinished, 1);
    }
    this.#awaitWorkers(PATIENCE_MS + (100 * cycles) / pieces / CYCLES_PER_MS);
    if (failure === undefined && control[CONTROL.failed] === 0) return;
    control[CONTROL.failed] = 0;
    throw failure ?? new StatusError("INTERNAL", "A CPU kernel failed on a worker thread");
  }

  #wake(): void {
    Atomics.store(this.#control, CONTROL.asleep, 0);
    Atomics.notify(this.#control, CONTROL.asleep);
  }

  #awaitWorkers(patienceMs: number): void {
    const control = this.#control;
    let deadline = Infinity;
    for (let spins = 1; Atomics.load(control, CONTROL.unfinished) > 0; spins++) {
      if (spins < CONTROL.spins) continue;
      const now = performance.now();
      deadline = Math.min(deadline, now + patienceMs);
      if (now > deadline) {
        this.stop();
        throw new StatusError("INTERNAL", "A CPU worker thread stopped responding; later ops run on one thread");
      }
      this.#giveWay();
    }
  }

  /** A worker this late may have lost its core to this very thread. A page's main thread may not block, and spins on. */
  #giveWay(): void {
    if (!this.#mayBlock) return;
    try {
      Atomics.wait(this.#control, CONTROL.failed, this.#control[CONTROL.failed], 0.05);
    } catch {
      this.#mayBlock = false;
    }
  }
}
