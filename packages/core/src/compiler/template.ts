// A draft as a structure plus a list of numbers. Any of the numbers can be left open, as a parameter, which is how
// one compiled kernel comes to serve many shapes although lowerings only ever see constants.
import {
  type Axis,
  axis,
  type Bindable,
  type Constant,
  type Contraction,
  dependsOn,
  type Expression,
  type Kernel,
  type KernelBuffer,
  kernelBuffer,
  load,
  loopOf,
  type Node,
  nextId,
  type Parameter,
  parameter,
  postOrder,
  reduction,
  type Store,
  type Variable,
  variable,
  withOperands,
} from "../ir/index.ts";
import type { Draft } from "./draft.ts";
import { WordCounter, Words, wordCount } from "./immediates.ts";

/** Smaller offsets stay constant, so that a backend can see neighbouring elements for what they are. */
const MIN_OPEN_OFFSET = 4;

/** For each number: 0 where it stays constant, and otherwise a factor that its parameter is promised to have. */
export type Openings = readonly number[];

/** The largest factor that backends care about. */
export function factorOf({ type, low }: Constant): number {
  return type === "int32" && low % 4 === 0 ? 4 : 1;
}

/** What a launch passes besides buffers. */
export interface Arguments {
  readonly words: Uint32Array;
  /** Pairs: a position in `words`, and the word of the plan's immediates that goes there. */
  readonly patches: readonly number[];
}

/** Constants that say what a kernel is, not how large. */
function isStructural({ type, value }: Constant, user: Expression | undefined, position: number): boolean {
  if (type === "bool" || type === "string") return true;
  return user?.kind === "affine" && value === (position === 0 ? 0 : 1);
}

export class Template {
  /** Equal for drafts that differ only in `numbers`. */
  readonly structure: string;
  readonly numbers: Constant[] = [];
  /** The openings that are always made: where in its buffers the kernel works. */
  readonly offsets: number[] = [];
  /** The node in each slot. */
  readonly nodes: Node[] = [];
  readonly #draft: Draft;
  readonly #order: Expression[];
  readonly #slots = new Map<Node, number>();
  readonly #immediates: Parameter[] = [];

  /** `donors` gives, for a target, the node whose buffer it overwrites. */
  constructor(draft: Draft, donors: ReadonlyMap<Node, Node>) {
    this.#draft = draft;
    const expressions = postOrder(draft.expressions);
    const bound = expressions.flatMap((expression): readonly Bindable[] => {
      if (expression.kind === "loop") return [expression.counter, ...expression.state];
      return expression.kind === "reduce" ? expression.axes : [];
    });
    this.#order = [...new Set([...draft.axisLists.flat(), ...bound, ...expressions])].filter(
      ({ kind }) => kind !== "constant",
    );
    for (const target of draft.targets) this.#slots.set(donors.get(target) ?? target, this.#slotOf(target));
    this.structure = this.#describe();
  }

  #slotOf(node: Node): number {
    if (!this.#slots.has(node)) this.#slots.set(node, this.nodes.push(node) - 1);
    return this.#slots.get(node) as number;
  }

  #describe(): string {
    const { kind, reducer, axisLists, targets, expressions, isBlock } = this.#draft;
    const positions = new Map(this.#order.map((expression, position) => [expression, position]));
    const storeIndices = targets.map((_, position) => expressions[2 * position]);
    const indices = new Set([
      ...storeIndices,
      ...this.#order.flatMap((each) => (each.kind === "load" ? [each.operands[1]] : [])),
    ]);
    const name = (operand: Expression, user?: Expression, position = 0): string | number => {
      if (operand.kind !== "constant") return positions.get(operand) as number;
      if (isStructural(operand, user, position)) return JSON.stringify([operand.type, operand.value]);
      const isStoreIndex = user === undefined && position % 2 === 0 && position < 2 * targets.length;
      const isAddend = user?.kind === "affine" && position === 0;
      const isOffset = isStoreIndex || user?.kind === "load" || (isAddend && indices.has(user));
      const isOpen = (isOffset && operand.low >= MIN_OPEN_OFFSET) || (isAddend && isBlock);
      this.numbers.push(operand);
      this.offsets.push(isOpen ? factorOf(operand) : 0);
      return operand.type;
    };
    const names = (list: readonly Expression[], user?: Expression) =>
      list.map((each, at) => name(each, user, at)).join();
    const lines = this.#order.map((expression) => {
      return `${expression.kind} ${expression.type} ${this.#detail(expression, names)} ${names(partsOf(expression), expression)}`;
    });
    const stores = targets.map((target) => this.#slotOf(target));
    const header = [kind, reducer, axisLists.map((list) => names(list)).join("/"), stores, names(expressions)];
    return [...header, this.nodes.map(({ dtype }) => dtype), ...lines].join(";");
  }

  #detail(expression: Expression, names: (list: readonly Expression[]) => string): string | number {
    switch (expression.kind) {
      case "parameter":
        return this.#immediates.push(expression);
      case "operation":
        return expression.operator;
      case "call":
        return functionNumber(expression.callee);
      case "load":
        return this.#slotOf(expression.source as Node);
      case "reduce":
        return `${expression.reducer} ${expression.isContraction} ${names(expression.axes)}`;
      case "loop":
        return names([expression.counter, ...expression.state]);
      case "result":
        return expression.position;
      default:
        return "";
    }
  }

  /** Identifies the kernel that `kernel(openings)` gives. */
  key(openings: Openings): string {
    const shown = this.numbers.map(({ value }, at) =>
      openings[at] ? `*${openings[at]}` : Object.is(value, -0) ? "-0" : value,
    );
    return `${this.structure};${shown}`;
  }

  #layOut(openings: Openings) {
    const counter = new WordCounter();
    const immediateWords = this.#immediates.map(({ type }) => counter.take(type));
    const numberWords = this.numbers.map(({ type }, position) => (openings[position] ? counter.take(type) : -1));
    return { immediateWords, numberWords, count: counter.count };
  }

  arguments(openings: Openings): Arguments {
    const { immediateWords, numberWords, count } = this.#layOut(openings);
    const words = new Words(count);
    for (const [position, { type, value }] of this.numbers.entries()) {
      if (openings[position]) words.set(type, numberWords[position], value as number | bigint);
    }
    const patches = this.#immediates.flatMap(({ type, word }, position) => {
      const own = immediateWords[position];
      return wordCount(type) === 1 ? [own, word] : [own, word, own + 1, word + 1];
    });
    return { words: words.words, patches };
  }

  kernel(openings: Openings): Kernel {
    const { kind, axisLists, targets, expressions } = this.#draft;
    const { immediateWords, numberWords, count } = this.#layOut(openings);
    const loaded = new Set(this.#order.map((each) => (each.kind === "load" ? this.#slotOf(each.source as Node) : -1)));
    const buffers = this.nodes.map((node, slot) => {
      const isUpdated = kind === "scatter" || loaded.has(slot);
      return kernelBuffer(
        nextId(),
        slot,
        node.dtype,
        targets.includes(node) ? (isUpdated ? "update" : "write") : "read",
      );
    });
    // This visits the numbers in the order that `#describe` listed them.
    let nextNumber = 0;
    const built = new Map<Expression, Expression>();
    const convert = (operand: Expression, user?: Expression, position = 0): Expression => {
      if (operand.kind !== "constant") return built.get(operand) as Expression;
      if (isStructural(operand, user, position)) return operand;
      const number = nextNumber++;
      if (!openings[number]) return operand;
      return parameter(operand.type, numberWords[number], Number(operand.value), openings[number]);
    };
    const convertAll = <Item extends Expression>(list: readonly Item[], user?: Expression) =>
      list.map((each, position) => convert(each, user, position) as Item);
    const rebuild = (expression: Expression, parts: Expression[]): Expression => {
      switch (expression.kind) {
        case "axis":
          return axis(parts[0]);
        case "parameter":
          return parameter(expression.type, immediateWords[this.#immediates.indexOf(expression)]);
        case "load":
          return load(buffers[this.#slotOf(expression.source as Node)], parts[0], [parts[1]]);
        case "reduce":
          return reduction(expression.reducer, convertAll(expression.axes), parts[0], expression.isContraction);
        case "loop":
          return loopOf(convert(expression.counter) as Axis, convertAll(expression.state), parts);
        default:
          return withOperands(expression, parts);
      }
    };
    for (const expression of this.#order) {
      const isVariable = expression.kind === "variable";
      built.set(
        expression,
        isVariable ? variable(expression.type) : rebuild(expression, convertAll(partsOf(expression), expression)),
      );
    }
    const lists = axisLists.map((list) => convertAll(list));
    const roots = convertAll(expressions);
    const stores = targets.map((target, position) => ({
      buffer: buffers[this.#slotOf(target)],
      index: roots[2 * position],
      value: roots[2 * position + 1],
    }));
    return assemble(this.#draft, { buffers, parameterWords: count }, lists, stores, roots.slice(2 * targets.length));
  }
}

/** The expressions that are inside `expression`, an axis's extent included. */
function partsOf(expression: Expression): readonly Expression[] {
  return expression.kind === "axis" ? [expression.extent] : expression.operands;
}

const functionNumbers = new WeakMap<object, number>();

/** Two functions may have one name, so they are told apart by identity. */
function functionNumber(callee: object): number {
  if (!functionNumbers.has(callee)) functionNumbers.set(callee, nextId());
  return functionNumbers.get(callee) as number;
}

function assemble(
  { kind, reducer = "replace" }: Draft,
  common: { buffers: KernelBuffer[]; parameterWords: number },
  [axes, inner, last]: Axis[][],
  stores: Store[],
  extras: Expression[],
): Kernel {
  const [store] = stores;
  if (kind === "map")
    return { kind, ...common, axes, rowAxes: inner, stores, contraction: contractionOf(axes, inner, stores) };
  if (kind === "scatter") return { kind, ...common, axes, sliceAxes: inner, reducer, guard: extras[0], store };
  if (kind === "sort") return { kind, ...common, axes, along: inner[0], rank: last[0], store };
  const [combine, earlier, later, identity] = extras as [Expression, Variable, Variable, Expression];
  return { kind, ...common, axes, along: inner[0], store, combine, earlier, later, identity };
}

function contractionOf(
  axes: readonly Axis[],
  rowAxes: readonly Axis[],
  stores: readonly Store[],
): Contraction | undefined {
  const nested = postOrder(stores.map(({ value }) => value)).filter(({ kind }) => kind === "reduce" || kind === "loop");
  const [sum] = nested;
  if (nested.length !== 1 || sum.kind !== "reduce" || !sum.isContraction || rowAxes.length > 0) return undefined;
  const [product] = sum.operands;
  if (product.kind !== "operation" || product.operator !== "multiply") return undefined;
  const [a, b] = product.operands;
  const onlyIn = (own: Expression, other: Expression) =>
    axes.filter((each) => dependsOn(own, [each]) && !dependsOn(other, [each]));
  const [ofA, ofB] = [onlyIn(a, b), onlyIn(b, a)];
  if (ofA.length + ofB.length === 0) return undefined;
  const batch = axes.filter((each) => !ofA.includes(each) && !ofB.includes(each));
  const isSwapped = ofB.length > 0 && axes.indexOf(ofA[ofA.length - 1]) > axes.indexOf(ofB[ofB.length - 1]);
  const sides = isSwapped
    ? { left: b, right: a, rows: ofB, columns: ofA }
    : { left: a, right: b, rows: ofA, columns: ofB };
  return { ...sides, batch, depth: sum.axes, sum };
}
