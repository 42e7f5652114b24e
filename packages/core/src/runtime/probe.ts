import type { Launcher, Plan } from "../compiler/index.ts";
import type { Engine } from "./engine.ts";
import type { Tensor } from "./tensor.ts";

/** What a profiler puts in the way of the work that it measures. */
export interface Probe {
  /** Gives what starts each kernel of `plan`. If the plan is new, its making began at the time `plannedFrom`. */
  onPlan(engine: Engine, plan: Plan, plannedFrom: number | undefined): Launcher;
  /** Runs an op that is JavaScript on the host. */
  onHostOp<Results>(name: string, inputs: readonly Tensor[], compute: () => Results): Results;
}

export const profiling: {
  probe: Probe | undefined;
  /** Set by a debug mode: it is told of each new handle that `memory()` counts. */
  onTensor?: (tensor: Tensor) => void;
} = { probe: undefined };
