// What passes, as JSON, between the harness and the page or process that measures one cell of the table.
import type { Digest } from "./digest.ts";
import type { EngineName } from "./engines/index.ts";
import type { Work } from "./work.ts";
import type { Sizing } from "./workloads/index.ts";

export interface Job extends Sizing {
  workload: string;
  engine: EngineName;
  device: "cpu" | "gpu";
  threads: number;
  seconds: number;
  samples: number;
  /** The most seconds to wait, after the warm-up, for an engine's work in the background to end. */
  settle?: number;
  /** On Dawn's null backend, which runs nothing. The time is the host's alone, and there are no results to check. */
  hostOnly?: boolean;
  /** Measures the device's peak rates, and no workload. */
  peak?: boolean;
  /** Computes the results and times nothing. */
  witness?: boolean;
}

export interface HostedJob extends Job {
  /** Where this host finds eagerflow's entry. */
  libraryUrl: string;
}

/** Calls of the WebGPU API. */
export type Counts = Record<"dispatches" | "submits" | "buffers" | "bindGroups" | "pipelines", number>;

export interface Cell {
  error?: string;
  stack?: string;
  /** The median of `samples`. */
  ms?: number;
  samples?: number[];
  /** The median of each round, when there were several. */
  rounds?: number[];
  /** The device's own time for the compute passes of one iteration, where it has timestamps. */
  kernelMs?: number;
  peak?: Work;
  cold?: { total: number; load: number; build: number; firstRun: number };
  /** For one iteration, but `pipelines` is the total, and `recompiled` is those of the last iteration. */
  counts?: Counts & { recompiled?: number };
  /** The engine put off work until the whole result was read, so it was timed with that read. */
  readInFull?: boolean;
  threads?: number;
  adapter?: string;
  gpuError?: string;
  digests?: Digest[];
  /** Whether another library gave the same results, and how near the nearest came. */
  checked?: boolean;
  distance?: number;
}

export function median(numbers: number[]): number {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
