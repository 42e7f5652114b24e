import type { Backend } from "../ir/index.ts";
import type { HostData, StorageType } from "../tensor/index.ts";
import type { ImmediateLayout } from "./immediates.ts";
import type { Launch } from "./kernel-cache.ts";
import type { Instruction } from "./program.ts";

/** Buffers are named by their position in a table that each run fills anew, starting with the inputs. */
export interface PlanStep {
  readonly allocations: readonly { position: number; dtype: StorageType; length: number; data?: HostData }[];
  /** Absent where reusing a buffer left nothing to do. */
  readonly launch: Launch | undefined;
  readonly buffers: readonly number[];
  readonly frees: readonly number[];
}

export interface PlanParts {
  readonly steps: readonly PlanStep[];
  readonly immediates: ImmediateLayout;
  readonly inputSlots: readonly number[];
  /** Inputs whose buffers the plan takes over, to overwrite or to free. */
  readonly donatedSlots: readonly number[];
  readonly outputSlots: readonly number[];
  readonly outputPositions: readonly number[];
  /** The instructions whose outputs are not stored, but may be asked for later. */
  readonly recipes: readonly Instruction[];
}

/** A compiled window. It holds no buffers and no values. */
export class Plan {
  readonly parts: PlanParts;
  readonly isWidened: boolean;
  readonly #backend: Backend;

  constructor(backend: Backend, parts: PlanParts) {
    this.#backend = backend;
    this.parts = parts;
    this.isWidened = parts.steps.some(({ launch }) => launch?.isWidened);
  }

  /** Starts the kernels on the buffers of `inputSlots`, and gives those of `outputSlots`. `table` is used up. */
  run(table: unknown[], immediates: readonly HostData[]): unknown[] {
    const backend = this.#backend;
    const { steps, outputPositions } = this.parts;
    const words = this.parts.immediates.encode(immediates);
    try {
      for (const { allocations, launch, buffers, frees } of steps) {
        for (const { position, dtype, length, data } of allocations) {
          table[position] = data === undefined ? backend.allocate(dtype, length) : backend.upload(dtype, data);
        }
        if (launch !== undefined) {
          const { patches } = launch;
          for (let at = 0; at < patches.length; at += 2) launch.words[patches[at]] = words[patches[at + 1]];
          const bound = buffers.map((position) => table[position]);
          backend.launch(launch.program, bound, launch.words);
        }
        for (const position of frees) {
          backend.free(table[position]);
          table[position] = undefined;
        }
      }
      backend.submit();
    } catch (error) {
      this.#freeOwned(table);
      throw error;
    }
    return outputPositions.map((position) => table[position]);
  }

  #freeOwned(table: readonly unknown[]): void {
    const { inputSlots, donatedSlots } = this.parts;
    for (const [position, buffer] of table.entries()) {
      const isBorrowed = position < inputSlots.length && !donatedSlots.includes(inputSlots[position]);
      if (buffer !== undefined && !isBorrowed) this.#backend.free(buffer);
    }
  }
}
