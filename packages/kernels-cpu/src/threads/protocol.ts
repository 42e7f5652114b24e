// What the threads run. Workers get these functions as text, so they may use nothing but their arguments and globals,
// and may not name inner functions, which some bundlers wrap in helpers of their own.

/** Positions in the shared Int32Array. Words that different threads write are a cache line apart. */
export const CONTROL = {
  /** Pieces that no thread has claimed. Whoever takes one from it may read the job, which cannot end without them. */
  unclaimed: 0,
  /** The job: the address of its module's record and the module's id, the function, and how it is divided. */
  record: 1,
  module: 2,
  entry: 3,
  units: 4,
  pieces: 5,
  scratch: 6,
  scratchBytes: 7,
  unfinished: 16,
  asleep: 32,
  stopped: 33,
  failed: 34,
  /** For each thread, how many pieces of its share have been taken. */
  taken: 48,
  takenPitch: 16,
  /** How many times an idle worker looks for a job before it sleeps: about half a millisecond. */
  spins: 100_000,
} as const;

type Control = typeof CONTROL;

export type Entry = (start: number, end: number, scratch: number) => void;

/**
 * Runs one piece, which the caller has claimed. Each thread works through a share of its own before it helps with the
 * others, so that from one kernel to the next it meets the data that are already in its cache.
 */
export function runPiece(at: Control, control: Int32Array, thread: number, threads: number, entry: Entry): void {
  const units = control[at.units];
  const pieces = control[at.pieces];
  for (let share = thread; ; share = (share + 1) % threads) {
    const piece = Math.floor((share * pieces) / threads) + Atomics.add(control, at.taken + share * at.takenPitch, 1);
    if (piece >= Math.floor(((share + 1) * pieces) / threads)) continue;
    const scratch = control[at.scratch] + thread * control[at.scratchBytes];
    entry(Math.floor((piece * units) / pieces), Math.floor(((piece + 1) * units) / pieces), scratch);
    return;
  }
}

/**
 * The exports of the module whose record is at `address`: its id, its length, the record of its helper or 0, and its
 * bytes. A busy worker gets no messages, and engines share the compiled code of equal bytes.
 */
export function instantiate(
  memory: WebAssembly.Memory,
  modules: Map<number, WebAssembly.Exports>,
  address: number,
  recurse: typeof instantiate,
): WebAssembly.Exports {
  // This thread learns that another has grown the memory only when it asks.
  if (memory.buffer.byteLength < address + (1 << 16)) memory.grow(0);
  const record = new Uint32Array(memory.buffer, address, 3);
  let exports = modules.get(record[0]);
  if (exports === undefined) {
    if (memory.buffer.byteLength < address + 12 + record[1]) memory.grow(0);
    const bytes = new Uint8Array(memory.buffer, address + 12, record[1]).slice();
    const helper = record[2] === 0 ? 0 : recurse(memory, modules, record[2], recurse)[0];
    exports = new WebAssembly.Instance(new WebAssembly.Module(bytes), { host: { memory, helper } }).exports;
    if (modules.size >= 4096) modules.clear();
    modules.set(record[0], exports);
  }
  return exports;
}

export interface Assignment {
  readonly memory: WebAssembly.Memory;
  readonly control: Int32Array;
  readonly thread: number;
  readonly threads: number;
}

/** A worker's whole life. */
export function serve(at: Control, given: Assignment, run: typeof runPiece, load: typeof instantiate): void {
  const { memory, control, thread, threads } = given;
  const modules = new Map<number, WebAssembly.Exports>();
  for (let idle = 0; control[at.stopped] === 0; idle++) {
    if (Atomics.load(control, at.unclaimed) > 0 && Atomics.sub(control, at.unclaimed, 1) > 0) {
      try {
        const exports = modules.get(control[at.module]) ?? load(memory, modules, control[at.record] >>> 0, load);
        run(at, control, thread, threads, exports[control[at.entry]] as Entry);
      } catch {
        Atomics.store(control, at.failed, 1);
      }
      Atomics.sub(control, at.unfinished, 1);
      idle = 0;
    } else if (idle > at.spins) {
      Atomics.store(control, at.asleep, 1);
      if (Atomics.load(control, at.stopped) === 0) Atomics.wait(control, at.asleep, 1);
      idle = 0;
    }
  }
}
