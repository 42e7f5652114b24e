import { type Backend, type Constant, type Expression, pointCount, postOrder } from "../ir/index.ts";
import { RecentMap } from "../tensor/index.ts";
import type { Draft } from "./draft.ts";
import { type Arguments, factorOf, type Openings, type Template } from "./template.ts";

const MAX_PROGRAMS = 2048;
const MAX_STRUCTURES = 1024;
/** More sizes of one kernel than any model has layers of different sizes: something is growing. */
const MAX_EXACT_VARIANTS = 48;

/** The numbers that one kernel has had, in windows that differ only in their shapes. */
export class History {
  readonly #first: readonly Constant[];
  readonly #factors: number[];
  readonly #varies: boolean[];

  constructor({ numbers }: Template) {
    this.#first = numbers;
    this.#factors = numbers.map(factorOf);
    this.#varies = numbers.map(() => false);
  }

  /** Notes the template's numbers, and gives openings for all that have ever changed. */
  widen({ numbers, offsets }: Template): Openings {
    return numbers.map((number, position) => {
      this.#factors[position] = Math.min(this.#factors[position], factorOf(number));
      this.#varies[position] ||= !Object.is(number.value, this.#first[position].value);
      return this.#varies[position] ? this.#factors[position] : offsets[position];
    });
  }
}

/** A schedule suits sizes near the one that it was made for, so large work falls in classes, each 64 times the last. */
function sizeClass({ axisLists, expressions }: Draft): number {
  const lengthOf = (expression: Expression) => (expression.kind === "reduce" ? pointCount(expression.axes) : 1);
  const inner = Math.max(pointCount(axisLists[1]), ...postOrder(expressions).map(lengthOf));
  return Math.max(3, Math.floor(Math.log2(pointCount(axisLists[0]) * inner) / 6));
}

export interface Launch extends Arguments {
  readonly program: unknown;
  readonly isWidened: boolean;
  /** The ops that it computes, such as `MatMul + Relu`. */
  readonly ops: string;
}

export class KernelCache {
  readonly #backend: Backend;
  readonly #programs = new RecentMap<unknown>(MAX_PROGRAMS);
  readonly #variants = new RecentMap<{ count: number; readonly history: History }>(MAX_STRUCTURES);

  constructor(backend: Backend) {
    this.#backend = backend;
  }

  /**
   * A program for `template`. It is made for its sizes, unless that would take a compile and either there are `wide`
   * openings or the kernel has had too many sizes already. `isSettled` insists on it.
   */
  launchFor(draft: Draft, template: Template, given: Openings | undefined, isSettled: boolean, ops: string): Launch {
    const exactKey = template.key(template.offsets);
    const isNew = !isSettled && !this.#programs.has(exactKey);
    const wide = isNew ? (given ?? this.#openingsIfProlific(template)) : undefined;
    const isWidened = wide?.some((factor, position) => factor !== template.offsets[position]) ?? false;
    const openings = isWidened ? (wide as Openings) : template.offsets;
    const key = isWidened ? `${template.key(openings)};${sizeClass(draft)}` : exactKey;
    const program = this.#programs.obtain(key, () => this.#backend.compile(template.kernel(openings)));
    return { program, isWidened, ops, ...template.arguments(openings) };
  }

  #openingsIfProlific(template: Template): Openings | undefined {
    const variants = this.#variants.obtain(template.structure, () => ({ count: 0, history: new History(template) }));
    const openings = variants.history.widen(template);
    return ++variants.count > MAX_EXACT_VARIANTS ? openings : undefined;
  }
}
