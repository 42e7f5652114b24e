import type { Backend } from "../ir/index.ts";
import { failureIn, type HostData, type StatusError, type StorageType, toStatusError } from "../tensor/index.ts";
import type { ImmediateLayout } from "./immediates.ts";
import type { Launch } from "./kernel-cache.ts";
import type { Instruction, Program } from "./program.ts";

/** Buffers are named by their position in a table that each run fills anew, starting with the inputs. */
export interface PlanStep {
  readonly allocations: readonly { position: number; dtype: StorageType; length: number; data?: HostData }[];
  /** Absent where reusing a buffer left nothing to do. */
  readonly launch: Launch | undefined;
  readonly buffers: readonly number[];
  /** Those of `buffers` that it writes. */
  readonly targets: readonly number[];
  readonly frees: readonly number[];
}

/** A buffer that changes hands once `step` has run: an output is then complete, and a donated input used up. */
export interface Handover {
  readonly slot: number;
  readonly position: number;
  readonly step: number;
}

/** Takes the place of `Backend.launch`, and is also told the position of the step. */
export type Launcher = (program: unknown, buffers: readonly unknown[], parameters: Uint32Array, step: number) => void;

export interface PlanParts {
  /** What it was compiled from. */
  readonly origin: { readonly program: Program; readonly demands: Uint8Array };
  readonly steps: readonly PlanStep[];
  readonly immediates: ImmediateLayout;
  readonly inputSlots: readonly number[];
  /** Inputs whose buffers the plan takes over, to overwrite or to free. */
  readonly donations: readonly Handover[];
  readonly outputs: readonly Handover[];
  /** The instructions whose outputs are not stored, but may be asked for later. */
  readonly recipes: readonly Instruction[];
}

/** A run that stopped part-way. What the steps before `step` handed over stands. */
export interface Interruption {
  readonly step: number;
  readonly error: StatusError;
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

  /** Launches the kernels. `table` comes with the buffers of `inputSlots`, and is left with those of `outputs`. */
  run(table: unknown[], immediates: readonly HostData[], launcher?: Launcher): Interruption | undefined {
    const backend = this.#backend;
    const { steps } = this.parts;
    const words = this.parts.immediates.encode(immediates);
    let step = 0;
    try {
      for (; step < steps.length; step++) {
        const { allocations, launch, buffers, frees } = steps[step];
        for (const { position, dtype, length, data } of allocations) {
          table[position] = data === undefined ? backend.allocate(dtype, length) : backend.upload(dtype, data);
        }
        if (launch !== undefined) {
          const { patches } = launch;
          for (let at = 0; at < patches.length; at += 2) launch.words[patches[at]] = words[patches[at + 1]];
          const bound = buffers.map((position) => table[position]);
          if (launcher === undefined) backend.launch(launch.program, bound, launch.words, launch.ops);
          else launcher(launch.program, bound, launch.words, step);
        }
        for (const position of frees) {
          backend.free(table[position]);
          table[position] = undefined;
        }
      }
      return undefined;
    } catch (error) {
      this.#freeTemporaries(table, step);
      return { step, error: failureIn(steps[step].launch?.ops, toStatusError(error)) };
    }
  }

  #freeTemporaries(table: readonly unknown[], failedStep: number): void {
    const { inputSlots, donations, outputs } = this.parts;
    const handedOver = (list: readonly Handover[]) =>
      new Set(list.filter(({ step }) => step < failedStep).map(({ position }) => position));
    const [taken, complete] = [handedOver(donations), handedOver(outputs)];
    for (const [position, buffer] of table.entries()) {
      const isOwn = position >= inputSlots.length || taken.has(position);
      if (buffer !== undefined && isOwn && !complete.has(position)) this.#backend.free(buffer);
    }
  }
}
