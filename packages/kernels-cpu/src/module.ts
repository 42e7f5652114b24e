import type { Block, Heap } from "./memory/heap.ts";
import type { Entry } from "./threads/protocol.ts";
import { encodeModule, type FunctionBuilder } from "./wasm/encoder.ts";

let lastId = 0;

const records = new FinalizationRegistry<{ heap: Heap; record: Block }>(({ heap, record }) => heap.release(record));

/** Compiled functions over the heap. They may call the first function of `helper`. */
export class KernelModule {
  readonly id = ++lastId;
  readonly entries: readonly Entry[];
  readonly parameterCount: number;
  readonly #bytes: Uint8Array;
  readonly #heap: Heap;
  readonly #helper: KernelModule | undefined;
  #record: Block | undefined;

  constructor(heap: Heap, functions: readonly FunctionBuilder[], helper?: KernelModule) {
    const bytes = encodeModule(functions, heap.isShared, helper?.parameterCount);
    const host = { memory: heap.memory, helper: helper?.entries[0] ?? 0 };
    const { exports } = new WebAssembly.Instance(new WebAssembly.Module(bytes), { host });
    this.entries = functions.map((_, position) => exports[position] as Entry);
    this.parameterCount = functions[0].parameters.length;
    this.#bytes = bytes;
    this.#heap = heap;
    this.#helper = helper;
  }

  /** The address of the record from which other threads instantiate the module. It lasts as long as this object. */
  publish(): number {
    if (this.#record === undefined) {
      const heap = this.#heap;
      const header = [this.id, this.#bytes.length, this.#helper?.publish() ?? 0];
      const record = heap.allocate(4 * header.length + this.#bytes.length);
      heap.words.set(header, record.address / 4);
      new Uint8Array(heap.words.buffer, record.address + 4 * header.length, this.#bytes.length).set(this.#bytes);
      records.register(this, { heap, record });
      this.#record = record;
    }
    return this.#record.address;
  }
}
