import { type Expression, type Kernel, type KernelBuffer, kernelBuffer, nextId } from "@eagerflow/core/ir";
import type { StorageType } from "@eagerflow/core/tensor";
import type { Pass } from "../printer/shader.ts";
import type { Target } from "../target.ts";

/** What it takes to run a plan. */
export type Passes = Pick<Plan, "passes" | "scratch" | "roundWord">;

/** The passes that run one kernel, and the memory that they hand on to one another. */
export class Plan {
  readonly target: Target;
  readonly passes: Pass[] = [];
  /** Their slots follow the kernel's own. */
  readonly scratch: { readonly dtype: StorageType; readonly length: Expression }[] = [];
  /** The word after the kernel's parameters: how many `rounds` of a repeated pass have run. */
  readonly roundWord: number;
  readonly #firstScratchSlot: number;

  constructor(target: Target, kernel: Kernel) {
    this.target = target;
    this.roundWord = kernel.parameterWords;
    this.#firstScratchSlot = kernel.buffers.length;
  }

  addScratch(dtype: StorageType, length: Expression): KernelBuffer {
    const slot = this.#firstScratchSlot + this.scratch.length;
    this.scratch.push({ dtype, length });
    return kernelBuffer(nextId(), slot, dtype, "update");
  }
}
