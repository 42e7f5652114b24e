import type { LaunchTiming } from "../../ir/index.ts";
import type { Shape } from "../../tensor/index.ts";
import { record } from "./recording.ts";
import { formatSummary } from "./summary.ts";
import { formatTrace } from "./trace.ts";

/** One run of a kernel, which may compute several ops. */
export interface KernelInfo {
  /** Its distinct ops, such as `"MatMul+BiasAdd+Relu"`. */
  readonly name: string;
  /** The ops that were fused into it, in the order of their calls. An op may be part of several kernels. */
  readonly ops: readonly string[];
  /** Where it ran. */
  readonly device: "CPU" | "GPU";
  /** When it started, after the profile did. */
  readonly startMs: number;
  /** How long it ran; `undefined` on a GPU without `timestamp-query`. */
  readonly kernelTimeMs: number | undefined;
  /** The shapes of what its ops read from outside it. */
  readonly inputShapes: readonly Shape[];
  /** The shapes of what it stores. */
  readonly outputShapes: readonly Shape[];
  /** What it allocated. An output that overwrites an input adds nothing. */
  readonly bytesAdded: number;
  /** How many tensors it stores. */
  readonly tensorsAdded: number;
  /** `memory().numBytes` at its launch. */
  readonly totalBytesSnapshot: number;
  /** `memory().numTensors` at its launch. */
  readonly totalTensorsSnapshot: number;
  /** What its device held for tensors at its launch, temporaries included. */
  readonly deviceBytesSnapshot: number;
  /** The device again, for programs written for TensorFlow.js. */
  readonly extraInfo: string;
  /** On the GPU, its WGSL. */
  readonly source: string | undefined;
}

/** What `time` gives. */
export interface TimingInfo {
  /** From the call until every device had finished. */
  readonly wallMs: number;
  /** The sum of the kernels' own times; `undefined` on a GPU without `timestamp-query`. */
  readonly kernelMs: number | undefined;
  /** Spent on fusing ops and generating kernels, which a repeated step does not do again. */
  readonly compileMs: number;
}

/** What `profile` gives. */
export interface ProfileInfo<Result = unknown> extends TimingInfo {
  /** What the function returned. */
  readonly result: Result;
  /** How much `memory().numBytes` grew. */
  readonly newBytes: number;
  /** How much `memory().numTensors` grew. */
  readonly newTensors: number;
  /** The most that `memory().numBytes` was, which counts tensors that were fused away. */
  readonly peakBytes: number;
  /** The most that a device really held for tensors while a kernel ran. */
  readonly peakDeviceBytes: number;
  /** Every run of a kernel, in order. */
  readonly kernels: readonly KernelInfo[];
  /** The distinct ops in `kernels`. */
  readonly kernelNames: string[];
  /** A table of the kernels, the slowest first. */
  summary(): string;
  /** JSON in Chrome's trace format, which Perfetto opens. */
  trace(): string;
}

function totalOf(spans: readonly LaunchTiming[]): number {
  return spans.reduce((sum, { duration }) => sum + duration, 0);
}

async function measure<Result>(body: () => Result) {
  const recording = await record(body);
  const timings = await Promise.all(recording.runs.map(({ timing }) => timing));
  const kernelMs = timings.every((timing) => timing !== undefined) ? totalOf(timings) : undefined;
  return { recording, timings, times: { wallMs: recording.wallMs, kernelMs, compileMs: totalOf(recording.planning) } };
}

export async function time(body: () => unknown): Promise<TimingInfo> {
  return (await measure(body)).times;
}

export async function profile<Result>(body: () => Result): Promise<ProfileInfo<Awaited<Result>>> {
  const { recording, timings, times } = await measure(body);
  const { result, runs, start, newBytes, newTensors, peakBytes } = recording;
  const kernels = runs.map((run, position): KernelInfo => {
    const { ops, inputShapes, outputShapes, source } = run.describe();
    return {
      // A value that two tensors need apart is copied by a kernel that belongs to no op.
      name: [...new Set(ops)].join("+") || "Copy",
      ops,
      device: run.device,
      startMs: Math.max(0, (timings[position]?.start ?? run.launchedAt) - start),
      kernelTimeMs: timings[position]?.duration,
      inputShapes,
      outputShapes,
      bytesAdded: run.bytesAdded,
      tensorsAdded: outputShapes.length,
      totalBytesSnapshot: run.totalBytes,
      totalTensorsSnapshot: run.totalTensors,
      deviceBytesSnapshot: run.deviceBytes,
      extraInfo: run.device,
      source,
    };
  });
  const planning = recording.planning.map((span) => ({ ...span, start: span.start - start }));
  const info: ProfileInfo<Awaited<Result>> = {
    ...times,
    result,
    newBytes,
    newTensors,
    peakBytes,
    peakDeviceBytes: runs.reduce((peak, { deviceBytes }) => Math.max(peak, deviceBytes), 0),
    kernels,
    kernelNames: [...new Set(kernels.flatMap(({ ops }) => ops))],
    summary: () => formatSummary(info),
    trace: () => formatTrace(info, planning),
  };
  return info;
}
