// Watches the runtime while a function runs. It only takes notes, and leaves the thinking until the clock has stopped.
import type { Plan } from "../../compiler/index.ts";
import type { LaunchTiming } from "../../ir/index.ts";
import { currentContext, currentDevice, type Engine, type Probe, profiling, totals } from "../../runtime/index.ts";
import { DTYPES, type HostTensor, sizeOf } from "../../tensor/index.ts";
import { type Attribution, attribute } from "./attribution.ts";

/** One run of a kernel, or of an op on the host. */
export interface Run {
  readonly device: "CPU" | "GPU";
  readonly timing: LaunchTiming | Promise<LaunchTiming | undefined>;
  /** When it was started or handed to its device. */
  readonly launchedAt: number;
  readonly bytesAdded: number;
  readonly totalBytes: number;
  readonly totalTensors: number;
  /** What its device held at that moment. */
  readonly deviceBytes: number;
  describe(): Attribution & { readonly source?: string };
}

/** Times are on the clock of `performance.now()`. */
export interface Recording<Result> {
  readonly result: Result;
  readonly runs: readonly Run[];
  /** The spans in which windows were fused and their kernels generated. */
  readonly planning: readonly LaunchTiming[];
  readonly start: number;
  readonly wallMs: number;
  readonly newBytes: number;
  readonly newTensors: number;
  readonly peakBytes: number;
}

/** The recordings under way, which may nest or overlap. */
const open = new Set<{ runs: Run[]; planning: LaunchTiming[]; peakBytes: number }>();
const attributions = new WeakMap<Plan, Attribution[]>();

function since(start: number): LaunchTiming {
  return { start, duration: performance.now() - start };
}

function note({ backend }: Engine, run: Omit<Run, "totalBytes" | "totalTensors" | "deviceBytes">): void {
  const memory = { totalBytes: totals.bytes, totalTensors: totals.handles, deviceBytes: backend.statistics.bytesInUse };
  for (const { runs } of open) runs.push({ ...run, ...memory });
}

const PROBE: Probe = {
  onPlan(engine, plan, plannedFrom) {
    if (plannedFrom !== undefined) for (const { planning } of open) planning.push(since(plannedFrom));
    const { backend, compiler } = engine;
    return (program, buffers, parameters, step) => {
      const launchedAt = performance.now();
      const later = backend.launchTimed?.(program, buffers, parameters);
      if (later === undefined) {
        backend.launch(program, buffers, parameters);
        // On the CPU this joins the workers at once. Left to them, a kernel's time would count towards the next.
        backend.idle();
      }
      const timing = later ?? since(launchedAt);
      const { allocations } = plan.parts.steps[step];
      const bytesAdded = allocations.reduce((sum, { dtype, length }) => sum + length * DTYPES[dtype].bytes, 0);
      const describe = () => {
        const steps = attributions.get(plan) ?? attribute(compiler, plan);
        attributions.set(plan, steps);
        return { ...steps[step], source: backend.sourceOf?.(program) };
      };
      note(engine, { device: later ? "GPU" : "CPU", timing, launchedAt, bytesAdded, describe });
    };
  },

  onHostOp(name, inputs, compute) {
    const launchedAt = performance.now();
    const results = compute();
    const timing = since(launchedAt);
    // An op that waits for a file, or for its code, has no outputs yet.
    const outputs = (results instanceof Promise ? [] : [results ?? []].flat()) as HostTensor[];
    const description = {
      ops: [name],
      inputShapes: inputs.map(({ shape }) => shape),
      outputShapes: outputs.map(({ shape }) => shape),
    };
    const bytesAdded = outputs.reduce((sum, { dtype, shape }) => sum + sizeOf(shape) * DTYPES[dtype].bytes, 0);
    note(currentDevice().engine, { device: "CPU", timing, launchedAt, bytesAdded, describe: () => description });
    return results;
  },
};

/** There is one high-water mark, so it is shared out whenever a recording starts or ends. */
function collectPeak(): void {
  for (const notes of open) notes.peakBytes = Math.max(notes.peakBytes, totals.peakBytes);
  totals.peakBytes = totals.bytes;
}

/** Runs `body` between two moments at which every device is idle. */
export async function record<Result>(body: () => Result): Promise<Recording<Awaited<Result>>> {
  await currentContext().executor.wait();
  const notes = { runs: [], planning: [], peakBytes: totals.bytes };
  const { bytes, handles } = totals;
  collectPeak();
  open.add(notes);
  profiling.probe = PROBE;
  try {
    const start = performance.now();
    const result = await body();
    await currentContext().executor.wait();
    const wallMs = performance.now() - start;
    collectPeak();
    return { ...notes, result, start, wallMs, newBytes: totals.bytes - bytes, newTensors: totals.handles - handles };
  } finally {
    open.delete(notes);
    if (open.size === 0) profiling.probe = undefined;
  }
}
