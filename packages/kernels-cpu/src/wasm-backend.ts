import type { Backend, BackendStatistics, Kernel } from "@eagerflow/core/ir";
import {
  bytesOf,
  DTYPES,
  type HostData,
  STORAGE_ARRAYS,
  StatusError,
  type StorageType,
  type TypedArray,
  toStatusError,
} from "@eagerflow/core/tensor";
import { type Block, Heap } from "./memory/heap.ts";
import { ARGUMENTS, HEAP_START } from "./memory/layout.ts";
import { PackedCopies, type PackedCopy, type PackedSource } from "./memory/packed-copies.ts";
import { KernelModule } from "./module.ts";
import { schedule } from "./schedules/index.ts";
import type { Plan, WasmPass } from "./schedules/plan.ts";
import { type Tile, tileProduct } from "./schedules/tile-product.ts";
import { ThreadPool } from "./threads/pool.ts";
import { defaultThreadCount } from "./threads/workers.ts";
import { hasRelaxedSimd, hasSimd } from "./wasm/features.ts";

export interface WasmBuffer extends PackedSource {
  readonly dtype: Exclude<StorageType, "string">;
  readonly length: number;
  readonly block: Block;
}

export interface WasmProgram extends Pick<Plan, "passes" | "temporaries" | "packing"> {
  readonly module: KernelModule;
  readonly parameterWords: number;
  readonly writtenSlots: readonly number[];
}

/** A running call never leaves the engine's first, slow code, so even one thread calls a long pass in pieces. */
const CALL_CYCLES = 1_000_000;

/** The scratch that each thread keeps between launches, and so in its cache. A pass that needs more borrows it. */
const SCRATCH_BYTES = 1 << 19;

const MAX_THREADS = 64;

/** Runs kernels as WebAssembly SIMD that it generates. Every call does its work before it returns. */
export class WasmBackend implements Backend<WasmBuffer, WasmProgram> {
  readonly maxKernelBuffers = 64;
  /** Indices are int32, with room for a loop to step past the end. */
  readonly maxBufferBytes = 2 ** 31 - 2 ** 16;
  readonly #heap: Heap = new Heap(() => this.#packed.releaseAll(this.#copyInUse));
  readonly #packed = new PackedCopies(this.#heap);
  readonly #tileProducts = new Map<string, KernelModule>();
  readonly statistics: BackendStatistics = {
    dispatches: 0,
    compiles: 0,
    buffersCreated: 0,
    bytesInUse: 0,
    bytesReserved: 0,
  };
  #copyInUse: PackedCopy | undefined;
  #scratch: Block | undefined;
  #pool: ThreadPool | undefined;
  #resizing: Promise<void> = Promise.resolve();

  get threads(): number {
    return this.#pool === undefined || this.#pool.isStopped ? 1 : this.#pool.threads;
  }

  get description(): string {
    const { threads } = this;
    return `WebAssembly ${hasRelaxedSimd() ? "relaxed SIMD" : "SIMD"}, ${threads} thread${threads === 1 ? "" : "s"}`;
  }

  /** Counts the calling thread. It stays at one where the host has no shared memory or no workers. */
  setThreads(count: number = defaultThreadCount()): Promise<void> {
    const threads = this.#heap.isShared && count >= 2 ? Math.min(Math.floor(count), MAX_THREADS) : 1;
    this.#resizing = this.#resizing.then(async () => {
      if (threads === this.threads) return;
      this.#pool?.stop();
      this.#pool = threads === 1 ? undefined : await ThreadPool.start(this.#heap.memory, threads);
    });
    return this.#resizing;
  }

  supports(dtype: StorageType): boolean {
    return dtype !== "string";
  }

  allocate(dtype: StorageType, length: number): WasmBuffer {
    if (dtype === "string") throw new StatusError("UNIMPLEMENTED", "WebAssembly memory cannot hold strings");
    const block = this.#take(length * DTYPES[dtype].bytes);
    this.statistics.bytesInUse += block.bytes;
    return { dtype, length, block, copies: undefined };
  }

  upload(dtype: StorageType, data: HostData): WasmBuffer {
    const buffer = this.allocate(dtype, data.length);
    const bytes = bytesOf(data as TypedArray);
    new Uint8Array(this.#heap.words.buffer, buffer.block.address, bytes.length).set(bytes);
    return buffer;
  }

  free(buffer: WasmBuffer): void {
    this.#packed.forget(buffer);
    this.statistics.bytesInUse -= buffer.block.bytes;
    this.#heap.release(buffer.block);
  }

  readSync({ dtype, block, length }: WasmBuffer): HostData {
    try {
      return new STORAGE_ARRAYS[dtype](this.#heap.words.buffer, block.address, length).slice();
    } catch (error) {
      throw toStatusError(error, "RESOURCE_EXHAUSTED");
    }
  }

  async read(buffer: WasmBuffer): Promise<HostData> {
    return this.readSync(buffer);
  }

  compile(kernel: Kernel): WasmProgram {
    try {
      const { passes, functions, temporaries, tile, packing } = schedule(kernel);
      const { buffers, parameterWords } = kernel;
      if (ARGUMENTS + 4 * (parameterWords + buffers.length + temporaries.length) > HEAP_START) {
        throw new StatusError("RESOURCE_EXHAUSTED", `A CPU kernel cannot take ${parameterWords} words of parameters`);
      }
      const module = new KernelModule(this.#heap, functions, tile && this.#tileProduct(tile));
      const writtenSlots = buffers.filter(({ access }) => access !== "read").map(({ slot }) => slot);
      this.statistics.compiles++;
      return { module, passes, temporaries, packing, parameterWords, writtenSlots };
    } catch (error) {
      throw toStatusError(error);
    }
  }

  launch(program: WasmProgram, buffers: readonly WasmBuffer[], parameters: Uint32Array): void {
    const { words } = this.#heap;
    let word = ARGUMENTS / 4;
    for (let at = 0; at < program.parameterWords; at++) words[word++] = parameters[at];
    for (let slot = 0; slot < buffers.length; slot++) words[word++] = buffers[slot].block.address;
    for (const slot of program.writtenSlots) this.#packed.forget(buffers[slot]);
    try {
      if (program.temporaries.length === 0) this.#runPasses(program, 0, parameters);
      else this.#runWithTemporaries(program, buffers, parameters, word);
    } catch (error) {
      throw toStatusError(error);
    }
  }

  submit(): void {}

  async idle(): Promise<void> {}

  #take(bytes: number): Block {
    const heap = this.#heap;
    const block = heap.allocate(bytes);
    this.statistics.buffersCreated = heap.growths;
    this.statistics.bytesReserved = heap.bytesReserved;
    return block;
  }

  #tileProduct(tile: Tile): KernelModule {
    const key = Object.values(tile).join();
    const module = this.#tileProducts.get(key) ?? new KernelModule(this.#heap, [tileProduct(tile)]);
    this.#tileProducts.set(key, module);
    return module;
  }

  /** `firstWord` is where the temporaries' addresses go. */
  #runWithTemporaries(
    program: WasmProgram,
    buffers: readonly WasmBuffer[],
    parameters: Uint32Array,
    firstWord: number,
  ) {
    const { packing, temporaries } = program;
    const source = packing && !program.writtenSlots.includes(packing.slot) ? buffers[packing.slot] : undefined;
    const copy = packing && source && this.#packed.find(source, program, packing.words, parameters);
    const kept = copy?.block;
    const taken: Block[] = [];
    this.#copyInUse = copy;
    try {
      for (let at = 0; at < temporaries.length; at++) {
        const block = at === 0 && kept !== undefined ? kept : this.#take(temporaries[at](parameters));
        if (block !== kept) taken.push(block);
        this.#heap.words[firstWord + at] = block.address;
      }
      this.#runPasses(program, kept === undefined ? 0 : 1, parameters);
      if (copy !== undefined && kept === undefined && this.#packed.keep(copy, taken[0])) taken.shift();
    } finally {
      this.#copyInUse = undefined;
      for (const block of taken) this.#heap.release(block);
    }
  }

  #runPasses({ module, passes, parameterWords }: WasmProgram, first: number, parameters: Uint32Array): void {
    for (let at = first; at < passes.length; at++) {
      const pass = passes[at];
      if (typeof pass !== "function") this.#runPass(module, pass, parameters);
      else pass(this.#heap.words.buffer, this.#heap.words.subarray(ARGUMENTS / 4 + parameterWords), parameters);
      this.statistics.dispatches++;
    }
  }

  #runPass(module: KernelModule, pass: WasmPass, parameters: Uint32Array): void {
    const scratchBytes = pass.scratchBytes(parameters);
    if (scratchBytes <= SCRATCH_BYTES) {
      this.#runUnits(module, pass, parameters, scratchBytes === 0 ? 0 : this.#keptScratch(), SCRATCH_BYTES);
      return;
    }
    const borrowed = this.#take(scratchBytes * this.threads);
    try {
      this.#runUnits(module, pass, parameters, borrowed.address, scratchBytes);
    } finally {
      this.#heap.release(borrowed);
    }
  }

  #keptScratch(): number {
    const bytes = SCRATCH_BYTES * this.threads;
    if (this.#scratch?.bytes !== bytes) {
      const block = this.#take(bytes);
      if (this.#scratch !== undefined) this.#heap.release(this.#scratch);
      this.#scratch = block;
    }
    return this.#scratch.address;
  }

  #runUnits(module: KernelModule, pass: WasmPass, parameters: Uint32Array, scratch: number, scratchBytes: number) {
    const units = pass.units(parameters);
    const cycles = pass.cycles(parameters);
    const pieces = this.#pool?.piecesFor(units, cycles) ?? 1;
    if (pieces > 1) {
      this.#pool?.run(module, pass.entry, units, pieces, cycles, scratch, scratchBytes);
      return;
    }
    const entry = module.entries[pass.entry];
    const step = cycles <= CALL_CYCLES ? units : Math.ceil(units / Math.min(16, cycles / CALL_CYCLES));
    for (let start = 0; start < units; start += step) entry(start, Math.min(units, start + step), scratch);
  }
}

/** `undefined` where the host cannot or may not compile WebAssembly SIMD, or has no room for a memory. */
export function createWasmBackend(): WasmBackend | undefined {
  try {
    return hasSimd() ? new WasmBackend() : undefined;
  } catch {
    return undefined;
  }
}
