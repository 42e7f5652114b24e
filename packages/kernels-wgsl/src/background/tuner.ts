// Times other schedules for a hot kernel, on buffers of its own, and swaps in the best. Calls never wait for it: it
// works in short steps between rests, and a schedule is compiled before it is swapped in.
import { type Axis, type Expression, type Kernel, postOrder } from "@eagerflow/core/ir";
import { DTYPES, type StorageType } from "@eagerflow/core/tensor";
import type { GpuBackend, Program } from "../device/backend.ts";
import type { GpuBuffer } from "../device/queue.ts";
import { inBackground } from "../device/timers.ts";
import { ceilOver, evaluate, range } from "../printer/indices.ts";
import { planKernel } from "../schedules/index.ts";
import type { Passes } from "../schedules/plan.ts";
import type { Target } from "../target.ts";
import { Choices, digestOf, pageStorage, type TextStore } from "./choices.ts";

/** A kernel that keeps being launched, and what its last launch was given. */
export interface HotKernel {
  readonly program: Program;
  readonly buffers: readonly { readonly dtype: StorageType; readonly length: number }[];
  readonly parameters: Uint32Array;
}

/** All that the tuner knows of time and of the host. */
export interface Surroundings {
  readonly store: TextStore | undefined;
  rest(milliseconds: number): Promise<void>;
  /** The milliseconds that `count` launches take, or NaN if they fail. */
  time(program: Program, buffers: readonly GpuBuffer[], parameters: Uint32Array, count: number): Promise<number>;
}

/** Below this many steps a kernel's time is the cost of a dispatch, whatever its schedule. */
const LEAST_STEPS = 1 << 20;
/** Of a kernel with more, a trial runs only some of the workgroups, so that the user's work is not kept waiting. */
const TRIAL_STEPS = 2 ** 33;
const MAX_SCRATCH_BYTES = 256 << 20;
/** A trial repeats its launch to last about this long, since browsers round their timestamps. */
const TRIAL_MILLISECONDS = 2;
const MAX_REPEATS = 64;
/** A kernel whose single launch takes longer is left as it is. */
const MAX_TRIAL_MILLISECONDS = 30;
/** After each step the tuner rests this many times as long, so it takes a tenth of the device at most. */
const REST_FACTOR = 9;
const LEAST_REST_MILLISECONDS = 4;
const ROUNDS = 3;
/** A schedule must beat the default by more than noise does. */
const WINNING_RATIO = 0.93;

/** Each is tried alone. Those that change nothing in a kernel's text cost it nothing. */
export function variationsOf({ cores, groupSize }: Target): Partial<Target>[] {
  return [
    ...[1, 2, 3, 4].map((tileRank) => ({ tileRank })),
    ...[16, 64].map((maxSums) => ({ maxSums })),
    ...[cores / 4, cores * 4].map((guess) => ({ cores: guess })),
    ...[64, 128, 256].filter((size) => size !== groupSize).map((size) => ({ groupSize: size })),
    { hasSubgroups: false },
  ];
}

/** Roughly how often a kernel's innermost work is done. It is zero if its time depends on its data. */
function stepsOf(kernel: Kernel, parameters: Uint32Array): number {
  const count = (axes: readonly Axis[]) =>
    axes.reduce((product, { extent }) => product * evaluate(extent, parameters), 1);
  if (kernel.kind === "scan") return count([...kernel.axes, kernel.along]);
  if (kernel.kind !== "map") return 0;
  const parts = postOrder(kernel.stores.map(({ value }) => value));
  if (parts.some(({ kind }) => kind === "loop")) return 0;
  const lengthOf = (part: Expression) =>
    part.kind === "reduce" ? count([...part.axes, ...part.free.filter((free) => free.kind === "axis")]) : 0;
  return Math.max(count([...kernel.axes, ...kernel.rowAxes]), ...parts.map(lengthOf));
}

function nameOf({ passes }: Passes): string {
  return digestOf(passes.map(({ code }) => code).join());
}

/** `program` with one in `divisor` of its workgroups. */
function shortened(program: Program, divisor: number): Program {
  const passes = program.plan.passes.map((pass) => ({ ...pass, groups: ceilOver(pass.groups, divisor) }));
  return { ...program, plan: { ...program.plan, passes } };
}

export function realSurroundings(bench: GpuBackend): Surroundings {
  return {
    store: pageStorage(),
    rest: (milliseconds) => new Promise((resolve) => inBackground(resolve, milliseconds)),
    async time(program, buffers, parameters, count) {
      // The host's clock stands in where the device has none, and must not count work that was there first.
      await bench.idle();
      const start = performance.now();
      const launches = range(count).map(() => bench.launchTimed(program, buffers, parameters));
      await bench.idle();
      const elapsed = performance.now() - start;
      const timings = await Promise.all(launches);
      if (bench.loss || buffers.some(({ failure, block }) => failure ?? block.failure)) return Number.NaN;
      const measured = timings.reduce((sum, timing) => sum + (timing?.duration ?? Number.NaN), 0);
      return Number.isNaN(measured) ? elapsed : measured;
    },
  };
}

export class Tuner {
  readonly #bench: GpuBackend;
  readonly #surroundings: Surroundings;
  readonly #choices: Choices;
  #queue: Promise<unknown> = Promise.resolve();

  /** `bench` shares a device with the programs' backend, but no memory and no statistics. */
  constructor(bench: GpuBackend, surroundings = realSurroundings(bench)) {
    this.#bench = bench;
    this.#surroundings = surroundings;
    this.#choices = new Choices(surroundings.store, bench.description);
  }

  /** Kernels take turns. `isWanted` is asked after every wait. It never rejects: a failure leaves the default. */
  async tune(hot: HotKernel, isWanted: () => boolean): Promise<void> {
    const steps = stepsOf(hot.program.kernel, hot.parameters);
    if (steps < LEAST_STEPS) return;
    const rest = async (busy: number) => {
      await this.#surroundings.rest(Math.max(LEAST_REST_MILLISECONDS, REST_FACTOR * busy));
      if (!isWanted()) throw new Error("The tuning is no longer wanted");
    };
    this.#queue = this.#queue
      .then(async () => {
        const best = await this.#choose(hot, Math.ceil(steps / TRIAL_STEPS), rest);
        if (best && isWanted()) Object.assign(hot.program, { plan: best.plan, pipelines: best.pipelines });
      })
      .catch(() => undefined);
    await this.#queue;
  }

  async #compiled({ kernel }: Program, plan: Passes): Promise<Program | undefined> {
    const program = this.#bench.programOf(kernel, plan);
    await Promise.all(program.pipelines.map(({ pending }) => pending));
    return program.pipelines.some(({ failure }) => failure) ? undefined : program;
  }

  async #choose(hot: HotKernel, divisor: number, rest: (busy: number) => Promise<void>): Promise<Program | undefined> {
    const { program } = hot;
    await rest(0);
    const standard = nameOf(program.plan);
    const key = `${standard} ${digestOf(`${hot.buffers.map(({ length }) => length)}`)}`;
    const remembered = this.#choices.get(key);
    if (remembered === standard) return undefined;
    const others = new Map<string, Passes>();
    for (const variation of variationsOf(program.target)) {
      const plan = planKernel(program.kernel, { ...program.target, ...variation });
      const name = nameOf(plan);
      if (name === remembered) return this.#compiled(program, plan);
      if (name !== standard) others.set(name, plan);
      await rest(0);
    }
    const bytes = hot.buffers.reduce((sum, { dtype, length }) => sum + length * DTYPES[dtype].bytes, 0);
    if (others.size === 0 || bytes > MAX_SCRATCH_BYTES) return undefined;
    const candidates = [{ ...program, target: this.#bench.target }];
    for (const plan of others.values()) {
      const candidate = await this.#compiled(program, plan);
      if (candidate) candidates.push(candidate);
      await rest(0);
    }
    const times = await this.#race(
      hot,
      candidates.map((each) => shortened(each, divisor)),
      rest,
    );
    const least = Math.min(...times);
    const best = least < WINNING_RATIO * times[0] ? candidates[times.indexOf(least)] : program;
    this.#choices.set(key, nameOf(best.plan));
    return best;
  }

  /** Each candidate's best time. They take turns, so that a change of the device's speed meets them all. */
  async #race(
    hot: HotKernel,
    candidates: readonly Program[],
    rest: (busy: number) => Promise<void>,
  ): Promise<number[]> {
    const buffers: GpuBuffer[] = [];
    const trial = async (candidate: Program, count: number) => {
      const milliseconds = await this.#surroundings.time(candidate, buffers, hot.parameters, count);
      if (!(milliseconds >= 0)) throw new Error("A trial failed");
      await rest(milliseconds);
      return milliseconds / count;
    };
    try {
      for (const { dtype, length } of hot.buffers) buffers.push(this.#bench.allocate(dtype, length));
      // The first launch also pays for the new buffers.
      await trial(candidates[0], 1);
      const times: number[] = [];
      for (const candidate of candidates) {
        times.push(await trial(candidate, 1));
        if (times[0] > MAX_TRIAL_MILLISECONDS) return times;
      }
      const count = Math.min(MAX_REPEATS, Math.ceil(TRIAL_MILLISECONDS / times[0]));
      const best = times.map(() => Number.POSITIVE_INFINITY);
      for (const _ of range(ROUNDS)) {
        for (const [position, candidate] of candidates.entries()) {
          const isHopeless = times[position] > 2 * times[0] + TRIAL_MILLISECONDS / 8;
          if (!isHopeless) best[position] = Math.min(best[position], await trial(candidate, count));
        }
      }
      // A clock too coarse to see a trial says nothing about it.
      return best.includes(0) ? [0] : best;
    } finally {
      for (const buffer of buffers) this.#bench.free(buffer);
      this.#bench.trim();
    }
  }
}
