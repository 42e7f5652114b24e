// Constructors of compound expressions. They fold only what leaves every result unchanged, NaN and -0 included.
import { integerLimits } from "../tensor/index.ts";
import { linear, modulo, quotient } from "./affine.ts";
import {
  type Axis,
  type Bindable,
  constant,
  create,
  type Expression,
  FALSE,
  INT32_MAX,
  INT32_MIN,
  integer,
  isConstant,
  isFloatType,
  type Loop,
  type Operator,
  type Reducer,
  type ScalarFunction,
  type ScalarType,
  type Source,
  sameExpressions,
  scalarTypeOf,
  shared,
  TRUE,
  type Variable,
  zeroOf,
} from "./expression.ts";

const PREDICATES = new Set<Operator>(["equal", "notEqual", "less", "lessEqual", "isNaN", "within"]);

function resultType(operator: Operator, operands: readonly Expression[]): ScalarType {
  if (PREDICATES.has(operator)) return "bool";
  return operands[operator === "select" ? 1 : 0].type;
}

/** `type` is needed only by `convert` and `bitcast`. */
export function operation(
  operator: Operator,
  operands: readonly Expression[],
  type: ScalarType = resultType(operator, operands),
): Expression {
  const folded = fold(operator, operands, type);
  if (folded !== undefined) return folded;
  return shared(
    "operation",
    operands,
    (candidate) => candidate.operator === operator && candidate.type === type,
    () => create("operation", type, operands, { operator, ...(type === "int32" && boundsOf(operator, operands)) }),
  );
}

export function select(condition: Expression, whenTrue: Expression, whenFalse: Expression): Expression {
  return operation("select", [condition, whenTrue, whenFalse]);
}

export function and(a: Expression, b: Expression): Expression {
  return operation("and", [a, b]);
}

function fold(operator: Operator, operands: readonly Expression[], type: ScalarType): Expression | undefined {
  const [a, b, c] = operands;
  if (operator === "select") {
    if (a.kind === "constant") return a === TRUE ? b : c;
    if (b.kind === "load" && c === zeroOf(type) && implies(b.operands[0], a)) return b;
    return b === c ? b : undefined;
  }
  if (operator === "convert" || operator === "bitcast") {
    if (a.type === type) return a;
    const isExact = a.kind === "constant" && (isFloatType(type) ? typeof a.value === "number" : !isFloatType(a.type));
    if (operator === "bitcast" || !isExact) return undefined;
    const isNarrowed = typeof a.value === "bigint" && type.endsWith("32");
    return constant(type, isNarrowed ? BigInt.asIntN(32, a.value as bigint) : a.value);
  }
  // A shader compiler may take `x / x` for 1 even where both are zero, as in the mean of nothing.
  if (operator === "divide" && isFloatType(type) && a.kind === "constant" && b.kind === "constant") {
    return constant(type, (a.value as number) / (b.value as number));
  }
  if (a.type === "bool") return foldLogic(operator, a, b);
  return a.type === "int32" ? foldIndex(operator, a, b) : undefined;
}

function implies(premise: Expression, conclusion: Expression): boolean {
  const known = conjunctsOf(premise);
  return conjunctsOf(conclusion).every((condition) => known.includes(condition));
}

function foldLogic(operator: Operator, a: Expression, b: Expression): Expression | undefined {
  if (operator === "not") return a.kind === "constant" ? truth(a === FALSE) : undefined;
  if (operator !== "and" && operator !== "or") return undefined;
  const neutral = truth(operator === "and");
  if (a === neutral || a === b) return b;
  if (b === neutral) return a;
  return a.kind === "constant" || b.kind === "constant" ? truth(operator === "or") : undefined;
}

function truth(value: boolean): Expression {
  return value ? TRUE : FALSE;
}

function decided(isAlways: boolean, isNever: boolean): Expression | undefined {
  return isAlways || isNever ? truth(isAlways) : undefined;
}

function foldIndex(operator: Operator, a: Expression, b: Expression): Expression | undefined {
  switch (operator) {
    case "add":
      return linear([a, b], [1, 1]);
    case "subtract":
      return linear([a, b], [1, -1]);
    case "negate":
      return linear([a], [-1]);
    case "multiply":
      if (a.kind === "constant") return linear([b], [a.low]);
      return b.kind === "constant" ? linear([a], [b.low]) : undefined;
    case "divide":
      return b.kind === "constant" && b.low > 0 ? quotient(a, b.low) : undefined;
    case "remainder":
      return b.kind === "constant" && b.low > 0 ? modulo(a, b.low) : undefined;
    case "abs":
      return a.low >= 0 ? a : undefined;
    case "min":
    case "max":
      if (a.high <= b.low) return operator === "min" ? a : b;
      if (b.high <= a.low) return operator === "min" ? b : a;
      return undefined;
    case "less":
      return decided(a.high < b.low, a.low >= b.high);
    case "lessEqual":
      return decided(a.high <= b.low, a.low > b.high);
    case "equal":
      return decided(a === b, a.high < b.low || b.high < a.low);
    case "notEqual":
      return decided(a.high < b.low || b.high < a.low, a === b);
    case "within":
      return decided(a.low >= 0 && a.high < b.low, a.high < 0 || a.low >= b.high);
    default:
      return undefined;
  }
}

function boundsOf(operator: Operator, [a, b, c]: readonly Expression[]): { low: number; high: number } | undefined {
  if (operator === "min" || operator === "max") {
    return { low: Math[operator](a.low, b.low), high: Math[operator](a.high, b.high) };
  }
  if (operator === "select") return { low: Math.min(b.low, c.low), high: Math.max(b.high, c.high) };
  if (operator === "abs" && a.low > INT32_MIN) return { low: 0, high: Math.max(-a.low, a.high) };
  if (operator === "convert" && a.type === "bool") return { low: 0, high: 1 };
  if (operator === "and" && b.low >= 0) return { low: 0, high: b.high };
  if (operator === "multiply" && a.low >= 0 && b.low >= 0 && a.high * b.high <= INT32_MAX) {
    return { low: a.low * b.low, high: a.high * b.high };
  }
  return undefined;
}

export function call(callee: ScalarFunction, operands: readonly Expression[]): Expression {
  return shared(
    "call",
    operands,
    (candidate) => candidate.callee === callee,
    () => create("call", callee.resultType ?? operands[0].type, operands, { callee }),
  );
}

export function load(source: Source, guard: Expression, coordinates: readonly Expression[]): Expression {
  const type = scalarTypeOf(source.dtype);
  if (guard === FALSE) return zeroOf(type);
  const operands = [guard, ...coordinates];
  return shared(
    "load",
    operands,
    (candidate) => candidate.source === source,
    () => create("load", type, operands, { source }),
    source,
  );
}

/** The value that `reducer` gives for no elements. */
export function identityOf(reducer: Reducer, type: ScalarType): Expression {
  if (reducer === "sum" || reducer === "product") return constant(type, reducer === "sum" ? 0 : 1);
  const [least, greatest] = isFloatType(type) ? [-Infinity, Infinity] : integerLimits(type);
  return constant(type, reducer === "max" ? least : greatest);
}

export const REDUCER_OPERATORS = { sum: "add", product: "multiply", max: "max", min: "min" } as const;

function without(free: readonly Bindable[], bound: readonly Bindable[]): Bindable[] {
  return free.filter((variable) => !bound.includes(variable));
}

/** `body` is a number, never a `bool`. */
export function reduction(
  reducer: Reducer,
  axes: readonly Axis[],
  body: Expression,
  isContraction = false,
): Expression {
  if (axes.length === 0) return body;
  return shared(
    "reduce",
    [body],
    (candidate) =>
      candidate.reducer === reducer &&
      candidate.isContraction === isContraction &&
      sameExpressions(candidate.axes, axes),
    () => create("reduce", body.type, [body], { reducer, axes, isContraction, free: without(body.free, axes) }),
  );
}

/** `operands` are the condition, then the initial state, then the next state. */
export function loopOf(counter: Axis, state: readonly Variable[], operands: readonly Expression[]): Loop {
  const free = without([...new Set(operands.flatMap((operand) => operand.free))], [counter, ...state]);
  free.sort((a, b) => a.id - b.id);
  return shared(
    "loop",
    operands,
    (candidate) => candidate.counter === counter,
    () => create("loop", "bool", operands, { counter, state, free }),
  );
}

export function partsOfLoop({ operands, state }: Loop) {
  return {
    condition: operands[0],
    initial: operands.slice(1, 1 + state.length),
    next: operands.slice(1 + state.length),
  };
}

export function loopResult(loop: Loop, position: number): Expression {
  return shared(
    "result",
    [loop],
    (candidate) => candidate.position === position,
    () => create("result", loop.state[position].type, [loop], { position }),
  );
}

/** The conditions whose conjunction `guard` is; none if it is always true. */
export function conjunctsOf(guard: Expression): Expression[] {
  if (isConstant(guard, 1)) return [];
  return guard.kind === "operation" && guard.operator === "and" ? guard.operands.flatMap(conjunctsOf) : [guard];
}

export function within(index: Expression, extent: number): Expression {
  return operation("within", [index, integer(extent)]);
}
