// Arithmetic on sizes and positions. It stays in the IR, whose bounds fold away the checks that a size makes needless.
import {
  type Axis,
  affine,
  type Expression,
  integer,
  isMultipleOf,
  linear,
  type Operator,
  offsetOf,
  operation,
  type Rewriter,
  rewriter,
  substitution,
  termsOf,
} from "@eagerflow/core/ir";

export type Size = Expression | number;

export function sized(size: Size): Expression {
  return typeof size === "number" ? integer(size) : size;
}

function binary(operator: Operator): (a: Size, b: Size) => Expression {
  return (a, b) => operation(operator, [sized(a), sized(b)]);
}

export const plus = binary("add");
export const minus = binary("subtract");
export const over = binary("divide");
export const remainder = binary("remainder");
export const lesser = binary("min");
export const isLess = binary("less");
const multiply = binary("multiply");

export function times(a: Size, b: Size): Expression {
  const scale = sized(b);
  // As a term, a product keeps the parameter's promised factor.
  return scale.kind === "parameter" ? affine(integer(0), [{ operand: sized(a), scale }]) : multiply(a, b);
}

export function ceilOver(a: Size, b: number): Expression {
  return over(plus(a, b - 1), b);
}

export function product(sizes: readonly Size[]): Expression {
  return sizes.reduce<Expression>(times, integer(1));
}

export function extentsOf(axes: readonly Axis[]): Expression[] {
  return axes.map(({ extent }) => extent);
}

export function countOf(axes: readonly Axis[]): Expression {
  return product(extentsOf(axes));
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, position) => position);
}

/** A size at one launch, or without `parameters`, at a typical one. */
export function evaluate(size: Expression, parameters?: Uint32Array): number {
  if (size.kind === "constant") return size.low;
  if (size.kind === "parameter") return parameters ? parameters[size.word] : size.typical;
  const [a, ...others] = size.operands.map((operand) => evaluate(operand, parameters));
  if (size.kind === "operation") return size.operator === "divide" ? Math.trunc(a / others[0]) : a * others[0];
  return others.reduce((sum, value, position) => (position % 2 ? sum + value * others[position - 1] : sum), a);
}

/** The row-major coordinates of `position`, which is less than the product of `extents`. */
export function digitsOf(position: Expression, extents: readonly Size[]): Expression[] {
  const digits: Expression[] = [];
  let rest = position;
  for (let place = extents.length - 1; place >= 0; place--) {
    digits[place] = place === 0 ? rest : remainder(rest, extents[place]);
    rest = over(rest, extents[place]);
  }
  return digits;
}

/** The row-major position of the point of `axes`. */
export function positionOf(axes: readonly Axis[]): Expression {
  return axes.reduce<Expression>((position, axis) => plus(times(position, axis.extent), axis), integer(0));
}

/** One point that a thread works on. Past the end it is a repeat of a real point, so that its loads are in bounds. */
export interface Point {
  readonly at: Rewriter;
  readonly isReal: Expression;
}

/** The `width` points of `axes` that start at row-major position `unit * width`. */
export function pointsAt(axes: readonly Axis[], unit: Expression, width = 1): Point[] {
  const extents = extentsOf(axes);
  const last = axes.length - 1;
  if (width > 1 && !(last >= 0 && isMultipleOf(extents[last], width))) {
    return range(width).flatMap((lane) => pointsAt(axes, plus(times(unit, width), lane)));
  }
  if (width > 1) extents[last] = over(extents[last], width);
  const units = product(extents);
  const digits = digitsOf(lesser(unit, minus(units, 1)), extents);
  return range(width).map((lane) => {
    const coordinates = digits.map((digit, place) => (place === last ? plus(times(digit, width), lane) : digit));
    return { at: substitution(axes, coordinates), isReal: isLess(unit, units) };
  });
}

/** Makes parameters terms of their sums, so that the indices of neighbouring points differ only in a constant. */
export function canonicalIndices(): Rewriter {
  return rewriter((expression, rewrite) => {
    if (expression.kind !== "affine") return undefined;
    const terms = termsOf(expression).map(({ operand, scale }) => times(rewrite(operand), scale));
    return terms.reduce(plus, offsetOf(expression));
  });
}

/** An index as a multiple of four and a lane, where the lane is the same at every launch. */
export function quadOf(index: Expression): { start: Expression; lane: number } | undefined {
  const offset = offsetOf(index);
  if (offset.kind !== "constant") return undefined;
  const lane = offset.low & 3;
  const start = linear([index, integer(lane)], [1, -1]);
  return isMultipleOf(start, 4) ? { start, lane } : undefined;
}
