// Sizes are int32 expressions of constants and parameters, so one formula serves both a kernel's loops and its launch.
import { type Axis, type Expression, integer, type Operator, offsetOf, operation, termsOf } from "@eagerflow/core/ir";

type Size = Expression | number;

function sizeOperator(operator: Operator): (a: Size, b: Size) => Expression {
  const lift = (size: Size) => (typeof size === "number" ? integer(size) : size);
  return (a, b) => operation(operator, [lift(a), lift(b)]);
}

export const plus = sizeOperator("add");
export const minus = sizeOperator("subtract");
export const times = sizeOperator("multiply");
export const over = sizeOperator("divide");
export const rest = sizeOperator("remainder");
export const least = sizeOperator("min");

export function blockCount(length: Expression, blockSize: number): Expression {
  return over(plus(length, blockSize - 1), blockSize);
}

export function extentsOf(axes: readonly Axis[]): Expression[] {
  return axes.map(({ extent }) => extent);
}

export function countOf(axes: readonly Axis[]): Expression {
  return extentsOf(axes).reduce((count, extent) => times(count, extent), integer(1));
}

/** The row-major position of the current point of `axes`. */
export function positionOf(axes: readonly Axis[]): Expression {
  const terms = axes.map((along, at) => times(along, countOf(axes.slice(at + 1))));
  return terms.reduce((sum, term) => plus(sum, term), integer(0));
}

export function coordinatesOf(position: Expression, axes: readonly Axis[]): Expression[] {
  return axes.map(({ extent }, at) => {
    const whole = over(position, countOf(axes.slice(at + 1)));
    return at === 0 ? whole : rest(whole, extent);
  });
}

/** A number that is known at a launch. Without the parameters, it is a typical value. */
export type Measure = (parameters?: Uint32Array) => number;

const ARITHMETIC: Partial<Record<Operator, (a: number, b: number) => number>> = {
  multiply: (a, b) => a * b,
  divide: (a, b) => Math.trunc(a / b),
  min: Math.min,
  max: Math.max,
};

/** An axis counts as 0, which is where a block's extent is greatest. */
function evaluate(size: Expression, parameters?: Uint32Array): number {
  switch (size.kind) {
    case "constant":
      return size.low;
    case "parameter":
      return parameters === undefined ? size.typical : parameters[size.word] | 0;
    case "affine":
      return termsOf(size).reduce(
        (sum, { operand, scale }) => sum + evaluate(operand, parameters) * evaluate(scale, parameters),
        evaluate(offsetOf(size), parameters),
      );
    case "operation": {
      const [a, b] = size.operands;
      return ARITHMETIC[size.operator]?.(evaluate(a, parameters), evaluate(b, parameters)) ?? 0;
    }
    default:
      return 0;
  }
}

/** The product of `sizes` and `factor`, which unlike an expression cannot overflow. */
export function measure(sizes: readonly Expression[], factor = 1): Measure {
  const varying = sizes.filter(({ kind }) => kind !== "constant");
  const fixed = sizes.reduce((product, { kind, low }) => (kind === "constant" ? product * low : product), factor);
  if (varying.length === 0) return () => fixed;
  return (parameters) => varying.reduce((product, size) => product * evaluate(size, parameters), fixed);
}

export function sumOf(measures: readonly Measure[]): Measure {
  return (parameters) => measures.reduce((sum, part) => sum + part(parameters), 0);
}

/** The number of points in `axes`: exact if `isFixed`, and otherwise typical. */
export function estimate(axes: readonly Axis[]): number {
  return measure(extentsOf(axes))();
}

export function isFixed(axes: readonly Axis[]): boolean {
  return axes.every(({ extent }) => extent.kind === "constant");
}
