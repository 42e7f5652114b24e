// Sums of int32 multiples, added from the outermost loop inwards so that an inner loop adds only its own term.
import { type Expression, integer, offsetOf, operation, termsOf } from "@eagerflow/core/ir";
import { type Code, I32_ADD, I32_MUL, I32X4_ADD, i32, simd } from "./encoder.ts";
import type { Printer } from "./printer.ts";
import { splat, type Value } from "./values.ts";

export type Multiple = readonly [atom: Expression, factor: number];

/** `constant + Σ atom * factor`, split by whether the atoms are vectors. */
export interface LinearForm {
  readonly constant: number;
  readonly uniform: Multiple[];
  readonly varying: Multiple[];
}

/** `expression * multiplier`. Unlike the IR's canonical form, it sees through sums that are scaled by parameters. */
export function linearFormOf(printer: Printer, expression: Expression, multiplier: number): LinearForm {
  const factors = new Map<Expression, number>();
  let constant = 0;
  const collect = (part: Expression, factor: number, scale?: Expression): void => {
    if (part.kind === "constant") {
      if (scale === undefined) constant = (constant + Math.imul(part.low, factor)) | 0;
      else collect(scale, Math.imul(part.low, factor));
    } else if (part.kind === "affine") {
      collect(offsetOf(part), factor, scale);
      for (const term of termsOf(part)) {
        if (term.scale.kind === "constant") collect(term.operand, Math.imul(term.scale.low, factor), scale);
        else collect(term.operand, factor, scale ? operation("multiply", [term.scale, scale]) : term.scale);
      }
    } else {
      const atom = scale === undefined ? part : operation("multiply", [part, scale]);
      factors.set(atom, ((factors.get(atom) ?? 0) + factor) | 0);
    }
  };
  collect(expression, multiplier);
  const form: LinearForm = { constant, uniform: [], varying: [] };
  for (const multiple of factors) {
    if (multiple[1] !== 0) (printer.lanesOf(multiple[0]) ? form.varying : form.uniform).push(multiple);
  }
  return form;
}

/** A scalar sum so far. Equal keys mean equal sums, which share their code. */
export class PartialSum {
  readonly #printer: Printer;
  #key = "";
  #scope;
  code: Code;

  constructor(printer: Printer, key: string, code: Code) {
    this.#printer = printer;
    this.#scope = printer.root;
    this.#key = key;
    this.code = code;
  }

  /** Replaces the sum with `step(sum)`, which may also read `operand`. */
  apply(name: string, operand: Expression, step: (sum: Code, operand: Code) => Code): void {
    const printer = this.#printer;
    const scope = printer.scopeOf(operand);
    if (scope.depth > this.#scope.depth) this.#scope = scope;
    this.#key += ` ${operand.id}${name}`;
    const print = () => printer.define("int32", false, [step(this.code, printer.scalar(operand))]);
    [this.code] = printer.remember(this.#scope, this.#key, print);
  }

  addAll(multiples: readonly Multiple[]): void {
    const depthOf = ([atom]: Multiple) => this.#printer.scopeOf(atom).depth;
    for (const [atom, factor] of multiples.toSorted((a, b) => depthOf(a) - depthOf(b))) {
      this.apply(`*${factor}`, atom, (sum, value) => [sum, value, factor === 1 ? [] : [i32(factor), I32_MUL], I32_ADD]);
    }
  }

  addConstant(constant: number): void {
    if (constant !== 0) this.addAll([[integer(constant), 1]]);
  }
}

/** `scalar` in every lane, plus the vector `multiples`. */
export function vectorSum(printer: Printer, scalar: Code | undefined, multiples: readonly Multiple[]): Code {
  const terms: Code[] = multiples.map(([atom, factor]) => {
    const shift = Math.log2(factor);
    const value = printer.vector(atom);
    if (Number.isInteger(shift)) return shift === 0 ? value : [value, i32(shift), simd(0xab)];
    return [value, printer.vector(integer(factor)), simd(0xb5)];
  });
  if (scalar !== undefined) terms.push(splat("int32", scalar));
  return terms.map((term, position) => (position === 0 ? term : [term, I32X4_ADD]));
}

export function printAffine(printer: Printer, expression: Expression, isVector: boolean): Value {
  const { constant, uniform, varying } = linearFormOf(printer, expression, 1);
  if (isVector && uniform.length === 0 && varying.length > 0) {
    const multiples: Multiple[] = constant === 0 ? varying : [...varying, [integer(constant), 1]];
    return printer.define("int32", true, [vectorSum(printer, undefined, multiples)]);
  }
  const sum = new PartialSum(printer, "sum", i32(0));
  sum.addAll(uniform);
  sum.addConstant(constant);
  return isVector ? printer.define("int32", true, [vectorSum(printer, sum.code, varying)]) : [sum.code];
}
