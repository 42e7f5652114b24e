// Measures one engine on one workload. Runs in a page or a process of its own, on any host.
import { generate, type HostArray, permute, sizeOf, type TensorSpec } from "./arrays.ts";
import { type Digest, digest, distance, TOLERANCE } from "./digest.ts";
import type { Layout, Runner } from "./engines/engine.ts";
import { engines } from "./engines/index.ts";
import { type GpuWatch, settle, timeKernels, watchGpu } from "./gpu.ts";
import { measureGpuPeak } from "./gpu-peak.ts";
import { type Cell, type Counts, type HostedJob, median } from "./job.ts";
import { mapValues } from "./records.ts";
import type { Work } from "./work.ts";
import { instantiate, type Workload } from "./workloads/index.ts";

/** A GPU result with more elements than this stays on the GPU while it is timed. */
const READ_LIMIT = 1 << 16;

/** A workload's arrays, in the layout that an engine asks for. */
class Data {
  constructor(
    readonly workload: Workload,
    readonly layout: Layout,
  ) {}

  parameters(): Record<string, HostArray> {
    return this.#generate(this.workload.parameters, "param", 1);
  }

  inputs(variant: number): Record<string, HostArray> {
    return this.#generate(this.workload.inputs, `${variant}`, 1 - variant / 4);
  }

  digest(values: Float32Array): Digest {
    const { shape, role } = this.workload.output;
    if (values.length !== sizeOf(shape)) throw new Error(`WRONG: ${values.length} values for the shape [${shape}]`);
    const order = role && this.layout[role];
    if (!order) return digest(values);
    const inverse = order.map((_, axis) => order.indexOf(axis));
    return digest(permute({ values, shape: order.map((axis) => shape[axis]) }, inverse).values);
  }

  #generate(specs: Record<string, TensorSpec>, seed: string, gain: number): Record<string, HostArray> {
    return mapValues(specs, (spec, name) => {
      const array = generate({ ...spec, scale: gain * (spec.scale ?? 1) }, `${seed}/${name}`);
      const order = spec.role && this.layout[spec.role];
      return order ? permute(array, order) : array;
    });
  }
}

interface Iteration {
  ms: number;
  values: Float32Array;
  counts?: Counts;
}

class Stopwatch {
  constructor(
    readonly runner: Runner,
    readonly watch: GpuWatch | undefined,
  ) {}

  /** One iteration, from the first call until the result is there and released. */
  async iterate(feed: unknown, leavesOnGpu = false): Promise<Iteration> {
    const { runner, watch } = this;
    if (runner.stage) await runner.stage(feed);
    const before: Record<string, number> = { ...watch?.totals };
    const start = performance.now();
    const result = await runner.step(feed);
    const values = await (leavesOnGpu && runner.readOne ? runner.readOne(result) : runner.read(result));
    runner.free(result);
    const ms = performance.now() - start;
    const counts = watch && (mapValues(watch.totals, (total, key) => total - before[key]) as Counts);
    return { ms, values, counts };
  }

  /** Whether reading one element leaves nothing to do: reading the rest afterwards must dispatch nothing. */
  async tryPartialRead(feed: unknown): Promise<{ isComplete: boolean; values: Float32Array }> {
    const { runner, watch } = this;
    await runner.stage?.(feed);
    const result = await runner.step(feed);
    await runner.readOne?.(result);
    const dispatches = watch?.totals.dispatches;
    const values = await runner.read(result);
    runner.free(result);
    return { isComplete: watch?.totals.dispatches === dispatches, values };
  }

  /** Times `feeds` in turn for about `seconds`, but at least `least` and at most `most` times. */
  async sample(feeds: unknown[], leavesOnGpu: boolean, least: number, most: number, seconds: number) {
    const times: number[] = [];
    const end = performance.now() + 1000 * seconds;
    while (times.length < least || (times.length < most && performance.now() < end)) {
      times.push((await this.iterate(feeds[times.length % feeds.length], leavesOnGpu)).ms);
    }
    return times;
  }

  /** The median of the device's own time for `count` iterations. */
  async kernelTime(feed: unknown, leavesOnGpu: boolean, count: number): Promise<number | undefined> {
    const times: number[] = [];
    while (times.length < count) {
      const ms = this.watch && (await timeKernels(this.watch, () => this.iterate(feed, leavesOnGpu)));
      if (ms === undefined) return undefined;
      times.push(ms);
    }
    return median(times);
  }

  /** An input never seen before must cost about what the timed ones did, or results were being cached. */
  async runUnseen(data: Data, steady: Pick<Iteration, "ms" | "counts">): Promise<Float32Array> {
    // An engine may move a new input at its first use, and is allowed 1 ms for each megabyte.
    const megabytes = Object.values(data.workload.inputs).reduce((sum, { shape }) => sum + sizeOf(shape) / 250e3, 0);
    for (let attempt = 0; attempt < 3; attempt++) {
      const { ms, values, counts } = await this.iterate(this.runner.upload(data.inputs(2)));
      const isSuspect =
        counts && steady.counts
          ? counts.dispatches > 2 * steady.counts.dispatches + 2
          : ms > 10 * steady.ms + 3 + megabytes;
      if (!isSuspect) return values;
    }
    throw new Error("CACHED: a new input takes far more work than the timed ones did");
  }
}

/** Nothing is computed, so there is nothing to check, and no loss to fall into denormals. */
async function measureHost(job: HostedJob, stopwatch: Stopwatch, feeds: unknown[], isLarge: boolean): Promise<Cell> {
  await stopwatch.sample(feeds, isLarge, 3, Number.POSITIVE_INFINITY, job.seconds / 2);
  const samples = await stopwatch.sample(feeds, isLarge, job.samples, 1000, job.seconds);
  const { counts } = await stopwatch.iterate(feeds[0], isLarge);
  return { ms: median(samples), samples, counts };
}

async function measure(job: HostedJob, watch: GpuWatch | undefined): Promise<Cell> {
  const workload = instantiate(job.workload, job);
  const { engine } = await engines[job.engine].load();
  const data = new Data(workload, engine.layout(job));
  const load = engine.plan(job, workload, data.parameters());
  const firstInputs = data.inputs(0);

  const start = performance.now();
  const build = await load();
  const loaded = performance.now();
  const runner = await build();
  const feeds = [runner.upload(firstInputs)];
  const built = performance.now();
  const stopwatch = new Stopwatch(runner, watch);
  const first = await stopwatch.iterate(feeds[0]);
  const cold = { total: performance.now() - start, load: loaded - start, build: built - loaded, firstRun: first.ms };
  const isLarge = watch !== undefined && sizeOf(workload.output.shape) > READ_LIMIT;
  if (job.hostOnly && !workload.isCold) return measureHost(job, stopwatch, feeds, isLarge);
  const digests = [data.digest(first.values)];
  const cell = { threads: runner.threads, cold, digests: job.hostOnly ? undefined : digests };
  if (workload.isCold) return { ...cell, ms: cold.total, samples: [cold.total], counts: watch && { ...watch.totals } };

  feeds.push(runner.upload(data.inputs(1)));
  const partial = isLarge ? await stopwatch.tryPartialRead(feeds[1]) : undefined;
  digests.push(data.digest((partial ?? (await stopwatch.iterate(feeds[1]))).values));
  // The third loss is on the first batch again, so it shows the effect of two updates.
  const third = workload.trains ? await stopwatch.iterate(feeds[0]) : undefined;
  if (third) digests.push(data.digest(third.values));
  if (job.witness) {
    if (!third) digests.push(data.digest((await stopwatch.iterate(runner.upload(data.inputs(2)))).values));
    return { digests };
  }

  // Long training on two batches would end in denormals.
  const most = workload.trains ? 30 : 300;
  const leavesOnGpu = partial?.isComplete ?? false;
  await stopwatch.sample(feeds, leavesOnGpu, 0, most, job.seconds / 2);
  if (watch && job.settle) {
    await settle(watch, job.settle);
    await stopwatch.sample(feeds, leavesOnGpu, 0, most, job.seconds / 4);
  }
  const samples = await stopwatch.sample(feeds, leavesOnGpu, job.samples, most, job.seconds);
  const ms = median(samples);

  const last = await stopwatch.iterate(feeds[0]);
  if (third) {
    if (!(last.values[0] < third.values[0])) throw new Error("WRONG: the timed steps did not lower the loss");
  } else {
    const drift = distance([data.digest(last.values)], [digests[0]]);
    if (drift > TOLERANCE) throw new Error("WRONG: the result changed after warm-up");
    digests.push(data.digest(await stopwatch.runUnseen(data, { ms, counts: last.counts })));
  }
  const counts = watch &&
    last.counts && { ...last.counts, pipelines: watch.totals.pipelines, recompiled: last.counts.pipelines };
  const kernelMs = await stopwatch.kernelTime(feeds[0], leavesOnGpu, Math.min(job.samples, 5));
  return { ...cell, ms, samples, counts, kernelMs, readInFull: isLarge && !leavesOnGpu };
}

async function measurePeak(job: HostedJob): Promise<Work> {
  // Its code is eagerflow's own encoder, which no other cell should find loaded.
  return job.device === "gpu" ? measureGpuPeak(job) : (await import("./cpu-peak.ts")).measureCpuPeak(job);
}

export async function runCell(job: HostedJob): Promise<Cell> {
  // jax-js has no other way to be told how many threads to use.
  Object.defineProperty(navigator, "hardwareConcurrency", { value: job.threads, configurable: true });
  if (job.device === "gpu" && !navigator.gpu) return { error: "this host has no WebGPU" };
  const watch = job.device === "gpu" ? watchGpu() : undefined;
  try {
    const cell = job.peak ? { peak: await measurePeak(job) } : await measure(job, watch);
    if (watch && !watch.adapter) throw new Error("it never asked for a GPU device");
    return { ...cell, adapter: watch?.adapter, gpuError: watch?.errors[0] };
  } catch (thrown) {
    const { message, stack } = thrown instanceof Error ? thrown : new Error(String(thrown));
    return { error: message, stack, gpuError: watch?.errors[0] };
  }
}
