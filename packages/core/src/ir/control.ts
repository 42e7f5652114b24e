// Reductions and loops inside a formula.
import type { Shape } from "../tensor/index.ts";
import { identityOf, loopOf, loopResult, reduction } from "./builders.ts";
import { type Axis, axis, type Expression, integer, type Reducer, TRUE, variable, zeroOf } from "./expression.ts";
import { Scalar } from "./scalar.ts";

/** Fresh axes for a shape. A dimension of 1 needs none: its coordinate is 0. */
export function coordinatesFor(shape: Shape): { coordinates: Scalar[]; axes: Axis[] } {
  const expressions = shape.map((extent) => (extent === 1 ? integer(0) : axis(extent)));
  return {
    coordinates: expressions.map((expression) => new Scalar(expression)),
    axes: expressions.filter((expression) => expression.kind === "axis"),
  };
}

/** Combines `body` over every point of `extents`, in registers. On `bool`, `max` is any and `min` is all. */
export function reduce(reducer: Reducer, extents: Shape, body: (coordinates: Scalar[]) => Scalar): Scalar {
  const { coordinates, axes } = coordinatesFor(extents);
  const value = body(coordinates);
  const isEmpty = extents.includes(0);
  if (value.type === "bool") {
    if (isEmpty) return Scalar.of("bool", reducer === "min" ? 1 : 0);
    return new Scalar(reduction(reducer, axes, value.convert("int32").expression)).notEqual(0);
  }
  if (value.isComplex && reducer !== "sum") throw new TypeError(`A complex ${reducer} needs a loop`);
  return value.mapParts(
    (part) => new Scalar(isEmpty ? identityOf(reducer, part.type) : reduction(reducer, axes, part.expression)),
  );
}

/**
 * The sum over `extents` of the products of two real factors, each a read of a tensor. As the whole body of a
 * `generate`, it gets a backend's matrix-multiply schedule.
 */
export function dot(extents: Shape, factors: (coordinates: Scalar[]) => [Scalar, Scalar]): Scalar {
  const { coordinates, axes } = coordinatesFor(extents);
  const [left, right] = factors(coordinates);
  return left.mul(right).mapParts(({ type, expression }) => {
    return new Scalar(extents.includes(0) ? zeroOf(type) : reduction("sum", axes, expression, !left.isComplex));
  });
}

function partsOf(value: Scalar): Expression[] {
  return value.isComplex ? [value.expression, value.imaginary.expression] : [value.expression];
}

/** Applies `step` to the state, in order, `count` times or until `proceeds` is false. Gives the final state. */
export function loop<const State extends readonly Scalar[]>(
  count: number,
  initial: State,
  step: (state: State, counter: Scalar) => State,
  proceeds?: (state: State, counter: Scalar) => Scalar,
): State {
  if (count <= 0) return initial;
  const regroup = (parts: Expression[]) => {
    let position = 0;
    const values = initial.map(
      ({ isComplex }) => new Scalar(parts[position++], isComplex ? parts[position++] : undefined),
    );
    return values as readonly Scalar[] as State;
  };
  const counter = axis(count);
  const initialParts = initial.flatMap(partsOf);
  const variables = initialParts.map(({ type }) => variable(type));
  const state = regroup(variables);
  const next = step(state, new Scalar(counter)).flatMap((value, position) => {
    const part = initial[position].like(value);
    return partsOf(initial[position].isComplex ? Scalar.complex(part.real, part.imaginary) : part);
  });
  const condition = proceeds?.(state, new Scalar(counter)).expression ?? TRUE;
  const whole = loopOf(counter, variables, [condition, ...initialParts, ...next]);
  return regroup(variables.map((_, position) => loopResult(whole, position)));
}
