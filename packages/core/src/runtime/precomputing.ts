// Kernels that read nothing but a function's weights, such as batch norm's gains or a cast to half precision, run once
// for as long as those weights stay the same. Values are immutable, so a weight's version is its `Value`.
import { Plan, type PlanStep } from "../compiler/index.ts";
import { DTYPES } from "../tensor/index.ts";
import type { Engine } from "./engine.ts";
import type { Value } from "./value.ts";

/** The most that is kept in all. Nothing is evicted: a model over the budget would lose each result in turn. */
const BUDGET_BYTES = 128 << 20;
const SKIPPED: PlanStep = { allocations: [], launch: undefined, buffers: [], targets: [], frees: [] };

let keptBytes = 0;
/** Each weight, with the splits that have kept something of it. */
const weights = new WeakMap<Value, Set<Split>>();
/** `null` for a plan that has run once, and `false` for one with nothing to gain. */
const splits = new WeakMap<Plan, Split | null | false>();

/** Those that hold results, and the one whose plan may be running. */
const keeping = new Set<Split>();
let running: Split | undefined;

/** The steps that need only weights, and whose results no other step writes to and no handle gets. */
function steadySteps({ parts }: Plan, values: readonly Value[]): Set<PlanStep> {
  const { steps, inputSlots, donations, outputs } = parts;
  const unsteady = new Set([...donations, ...outputs].map(({ position }) => position));
  for (const [position, slot] of inputSlots.entries()) if (!weights.has(values[slot])) unsteady.add(position);
  const steady = new Set(steps);
  for (let count = 0; count !== steady.size; ) {
    count = steady.size;
    // Steady steps run first, so none may overwrite what an earlier step of the rest reads.
    const used = new Set<number>();
    for (const step of steps) {
      const { launch, allocations, buffers, targets } = step;
      const isBound = buffers.some((at) => unsteady.has(at)) || targets.some((at) => used.has(at));
      // Immediates may differ at each run.
      if (!isBound && !launch?.patches.length) continue;
      steady.delete(step);
      for (const position of buffers) used.add(position);
      for (const position of targets) unsteady.add(position);
      for (const { position } of allocations) unsteady.add(position);
    }
  }
  return steady;
}

/** A plan as a prologue whose results are kept, and the rest. */
class Split {
  /** The slots of the weights that the prologue reads. */
  readonly slots: readonly number[];
  readonly engine: Engine;
  readonly #prologue: Plan;
  readonly #rest: Plan;
  readonly #results: PlanStep["allocations"];
  readonly #bytes: number;
  #versions: readonly Value[] = [];
  #buffers: unknown[] | undefined;

  constructor(engine: Engine, { parts }: Plan, steady: ReadonlySet<PlanStep>) {
    const positionsIn = (steps: readonly PlanStep[]) => new Set(steps.flatMap(({ buffers }) => buffers));
    const early = positionsIn([...steady]);
    const late = positionsIn(parts.steps.filter((step) => !steady.has(step)));
    this.engine = engine;
    this.slots = parts.inputSlots.filter((_, position) => early.has(position));
    this.#results = [...steady].flatMap(({ allocations }) => allocations).filter(({ position }) => late.has(position));
    this.#bytes = this.#results.reduce((sum, { dtype, length }) => sum + length * DTYPES[dtype].bytes, 0);
    const kept = new Set(this.#results.map(({ position }) => position));
    const sparing = (step: PlanStep) => ({ ...step, frees: step.frees.filter((position) => !kept.has(position)) });
    this.#prologue = new Plan(engine.backend, {
      ...parts,
      steps: [...steady].map(sparing),
      donations: [],
      outputs: [],
    });
    this.#rest = new Plan(engine.backend, {
      ...parts,
      // Steps keep their numbers, by which handovers and profiles know them.
      steps: parts.steps.map((step) => (steady.has(step) ? SKIPPED : sparing(step))),
      // As complete outputs, the results outlive a run that fails.
      outputs: [...parts.outputs, ...[...kept].map((position) => ({ slot: -1, position, step: -1 }))],
    });
  }

  /** Puts the results in `table` and gives the rest of the plan, from the second time that it sees these weights. */
  shorten(values: readonly Value[], table: unknown[]): Plan | undefined {
    const { backend } = this.engine;
    const isSame = this.slots.every((slot, at) => values[slot] === this.#versions[at]);
    if (!isSame || this.#buffers?.some((buffer) => backend.hasFailed?.(buffer))) {
      this.release();
      const versions = this.slots.map((slot) => values[slot]);
      // A hold besides the window's may be that of a borrowed `GPUBuffer`, which its owner can rewrite.
      if (versions.every((value) => weights.has(value) && value.holds === 1)) this.#versions = versions;
      return undefined;
    }
    this.#buffers ??= this.#compute(table.slice());
    if (this.#buffers === undefined) return undefined;
    for (const [at, { position }] of this.#results.entries()) table[position] = this.#buffers[at];
    return this.#rest;
  }

  #compute(table: unknown[]): unknown[] | undefined {
    if (keptBytes + this.#bytes > BUDGET_BYTES || this.#prologue.run(table, []) !== undefined) return undefined;
    keptBytes += this.#bytes;
    keeping.add(this);
    for (const value of this.#versions) weights.get(value)?.add(this);
    return this.#results.map(({ position }) => table[position]);
  }

  release(): void {
    for (const value of this.#versions) weights.get(value)?.delete(this);
    this.#versions = [];
    if (this.#buffers === undefined) return;
    for (const buffer of this.#buffers) this.engine.backend.free(buffer);
    this.#buffers = undefined;
    keptBytes -= this.#bytes;
    keeping.delete(this);
  }
}

function shorten(engine: Engine, plan: Plan, values: readonly Value[], table: unknown[]): Plan | undefined {
  let split = splits.get(plan);
  if (split === undefined) {
    splits.set(plan, null);
  } else if (split === null) {
    const steady = steadySteps(plan, values);
    const candidate = steady.size > 0 && new Split(engine, plan, steady);
    split = candidate && candidate.slots.length > 0 && candidate;
    splits.set(plan, split);
  }
  running = split || undefined;
  return running?.shorten(values, table);
}

/** Frees what `engine` has kept, and says whether there was any. Only the CPU asks in the middle of a plan. */
function reclaim(engine: Engine): boolean {
  const before = keptBytes;
  const spared = engine.backend.readSync && running;
  for (const split of keeping) if (split.engine === engine && split !== spared) split.release();
  return keptBytes < before;
}

/** Says that `value` is a constant, a captured tensor or a variable of a function that no tape is watching and that assigns nothing. */
export function noteWeight(engine: Engine, value: Value): void {
  engine.shorten = shorten;
  engine.backend.reclaim ??= () => reclaim(engine);
  if (weights.has(value)) return;
  const { whenFreed } = value;
  const users = new Set<Split>();
  weights.set(value, users);
  value.whenFreed = () => {
    for (const split of users) split.release();
    whenFreed?.();
  };
}
