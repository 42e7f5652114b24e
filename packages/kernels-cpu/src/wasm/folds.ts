// The expressions that are loops themselves: reductions, and loops with state.
import {
  and,
  type Expression,
  identityOf,
  isFloatType,
  type Loop,
  operation,
  partsOfLoop,
  REDUCER_OPERATORS,
  type Reduce,
  type Reducer,
  select,
  TRUE,
  variable,
} from "@eagerflow/core/ir";
import { laneAxisOf, unrollFor } from "../analysis/lanes.ts";
import { areSame, reductionsOf } from "../analysis/reductions.ts";
import { assign, block, branchIf, I32_EQZ, type Local, V128_ANY_TRUE } from "./encoder.ts";
import { forAxes, forVectors, spanOf } from "./loops.ts";
import type { Lanes, Printer } from "./printer.ts";
import { EACH_LANE, extractLane, type Value } from "./values.ts";

/** A value that a loop changes. */
export class Accumulator {
  readonly locals: Local[];
  readonly #printer: Printer;
  readonly #initial: Expression;

  constructor(printer: Printer, initial: Expression, isVector: boolean) {
    this.#printer = printer;
    this.#initial = initial;
    this.locals = printer.define(initial.type, isVector, printer.value(initial, isVector));
  }

  /** The value until the next `set`. */
  get(lanes?: Lanes): Expression {
    return this.#printer.bind(variable(this.#initial.type), this.locals, lanes);
  }

  set(value: Value): void {
    this.#printer.emit(this.locals.map((local, register) => assign(local, value[register])));
  }
}

export function combine(reducer: Reducer, total: Expression, term: Expression): Expression {
  const isProduct = term.kind === "operation" && term.operator === "multiply" && isFloatType(term.type);
  if (reducer === "sum" && isProduct) return operation("multiplyAdd", [...term.operands, total]);
  return operation(REDUCER_OPERATORS[reducer], [total, term]);
}

function combinePairwise(reducer: Reducer, values: readonly Expression[]): Expression {
  if (values.length === 1) return values[0];
  const halves = [values.slice(0, values.length >> 1), values.slice(values.length >> 1)];
  return operation(
    REDUCER_OPERATORS[reducer],
    halves.map((half) => combinePairwise(reducer, half)),
  );
}

/** Prints the reductions under `roots` that can be computed here, with those over the same axes in one loop. */
export function printSiblingReductions(printer: Printer, roots: readonly Expression[]): void {
  const isPending = (reduce: Reduce) =>
    reduce.free.every((name) => printer.binderOf(name)) && !printer.scopeOf(reduce).values.has(reduce);
  const pending = reductionsOf(roots).filter(isPending);
  for (const first of pending) {
    if (!isPending(first)) continue;
    const scope = printer.scopeOf(first);
    const isSibling = (other: Reduce) =>
      isPending(other) &&
      areSame(other.axes, first.axes) &&
      printer.scopeOf(other) === scope &&
      printer.lanesOf(other) === printer.lanesOf(first) &&
      !reductionsOf(other.operands).some(isPending);
    const siblings = pending.filter((other) => other === first || isSibling(other));
    const values = printer.inScope(scope, () => printReductions(printer, siblings));
    for (const [position, sibling] of siblings.entries()) scope.values.set(sibling, values[position]);
  }
}

/** Reductions over the same axes, which are all vectors or all scalars. A scalar one may use the lanes itself. */
export function printReductions(printer: Printer, reductions: readonly Reduce[]): Value[] {
  const [{ axes }] = reductions;
  const outerLanes = printer.lanesOf(reductions[0]);
  const bodies = reductions.map(({ operands }) => operands[0]);
  const along = outerLanes === undefined ? laneAxisOf(reductions) : undefined;
  const isVector = outerLanes !== undefined || along !== undefined;
  const unroll = along === undefined ? 1 : unrollFor(bodies, along, reductions.length);
  const totals = Array.from({ length: unroll }, () =>
    reductions.map(({ reducer, type }) => new Accumulator(printer, identityOf(reducer, type), isVector)),
  );
  const accumulate = (copies: readonly (readonly Expression[])[], lanes: Lanes | undefined, mask: Expression) => {
    const next = copies.flatMap((terms, copy) =>
      terms.map((term, position) => {
        const total = totals[copy][position].get(lanes);
        return select(mask, combine(reductions[position].reducer, total, term), total);
      }),
    );
    const accumulators = totals.flat();
    for (const [position, value] of printer.values(next, isVector).entries()) accumulators[position].set(value);
  };
  if (along === undefined) {
    forAxes(printer, axes, () => accumulate([bodies], outerLanes, TRUE));
    return totals[0].map(({ locals }) => locals);
  }
  let ownLanes: Lanes | undefined;
  const others = axes.filter((other) => other !== along);
  forAxes(printer, others, () =>
    forVectors(printer, along, spanOf(along.extent), unroll, ({ lanes, copies }) => {
      ownLanes = lanes;
      const terms = copies.map((copy) => bodies.map(copy));
      accumulate(terms, lanes, lanes.mask);
    }),
  );
  return reductions.map(({ reducer, type }, position) => {
    const vectors = totals.map((copy) => copy[position].get(ownLanes));
    const vector = printer.vector(combinePairwise(reducer, vectors));
    const scalars = EACH_LANE.map((lane) => printer.hold(type, [extractLane(type, vector, lane)]));
    return [printer.scalar(combinePairwise(reducer, scalars))];
  });
}

/** The registers of the final state, one variable after another. A vector loop runs until its last lane stops. */
export function printLoop(printer: Printer, loop: Loop): Value {
  const { condition, initial, next } = partsOfLoop(loop);
  const lanes = printer.lanesOf(loop);
  const isVector = lanes !== undefined;
  const state = initial.map((value) => new Accumulator(printer, value, isVector));
  const running = isVector && condition !== TRUE ? new Accumulator(printer, lanes.mask, true) : undefined;
  const printStep = () => {
    for (const [position, name] of loop.state.entries()) printer.bind(name, state[position].locals, lanes);
    const proceeds = running ? and(running.get(lanes), condition) : condition;
    if (running) running.set(printer.vector(proceeds));
    if (proceeds !== TRUE) {
      const goesOn = running ? [running.locals, V128_ANY_TRUE] : printer.scalar(proceeds);
      // The step is inside a test and a loop, and the block is around those.
      printer.emit(branchIf([goesOn, I32_EQZ], 2));
    }
    const kept = next.map((value, position) => (running ? select(proceeds, value, loop.state[position]) : value));
    // A next value may be another variable of the state, so all are copied before any is set.
    const values = printer.values(kept, isVector).map((value, at) => printer.define(next[at].type, isVector, value));
    for (const [position, value] of values.entries()) state[position].set(value);
  };
  printer.emit(block(printer.nest(() => forAxes(printer, [loop.counter], printStep))));
  return state.flatMap(({ locals }) => locals);
}
