// Recognises a softmax inside a product, however it was spelled, and gives it one form that survives compilation.
import {
  type Axis,
  call,
  constant,
  dependsOn,
  type Expression,
  type Operator,
  operation,
  postOrder,
  type Reduce,
  reduction,
  rewriter,
  type ScalarFunction,
  substitution,
  TRUE,
  zeroOf,
} from "@eagerflow/core/ir";

/** `sum` is `Σ (isKept ? softmax(score) * factor : filler) * value`, where `score` holds `dot`, or `Σ query * key`. */
export interface Attention {
  readonly sum: Reduce;
  readonly score: Expression;
  readonly factor: Expression;
  readonly value: Expression;
  readonly isKept: Expression;
  /** One value for the whole kernel: nearly always a zero, but not known to be before the launch. */
  readonly filler: Expression;
  readonly dot: Reduce;
  readonly query: Expression;
  readonly key: Expression;
}

/** Of the parts of `Attention`. It has a meaning only as the term of a sum, along which it normalises. */
const WEIGHTED: ScalarFunction = {
  name: "weighted",
  body() {
    throw new TypeError("A weighted value is outside an attention kernel");
  },
};

export function replaced(whole: Expression, part: Expression, replacement: Expression): Expression {
  return rewriter((each) => (each === part ? replacement : undefined))(whole);
}

function operandsOf(expression: Expression, operator: Operator): readonly Expression[] {
  return expression.kind === "operation" && expression.operator === operator ? expression.operands : [];
}

function loopsIn(roots: readonly Expression[]): Expression[] {
  return postOrder(roots).filter(({ kind }) => kind === "reduce" || kind === "loop");
}

/** Whether `whole` is the reduction of `term` along `keys`, by axes of its own. */
function reduces(whole: Expression | undefined, reducer: string, term: Expression, keys: readonly Axis[]): boolean {
  if (whole?.kind !== "reduce" || whole.reducer !== reducer || dependsOn(whole, keys)) return false;
  const extents = (axes: readonly Axis[]) => axes.map(({ high }) => high).join();
  return extents(whole.axes) === extents(keys) && substitution(whole.axes, keys)(whole.operands[0]) === term;
}

/** The parts of the kernel whose values are `roots`, if it is one that `fuseAttention` made. */
export function attentionIn(roots: readonly Expression[]): Attention | undefined {
  const [dot, sum] = loopsIn(roots) as Reduce[];
  const term = sum?.operands[0];
  if (term?.kind !== "call" || term.callee !== WEIGHTED) return undefined;
  const [score, factor, value, isKept, filler] = term.operands;
  const [query, key] = dot.operands[0].operands;
  return { sum, score, factor, value, isKept, filler, dot, query, key };
}

/** `score` with the query first in its product, if that is its only loop. */
function withQueryFirst(score: Expression, keys: readonly Axis[]): Expression | undefined {
  const [dot, ...others] = loopsIn([score]);
  if (dot?.kind !== "reduce" || dot.reducer !== "sum" || dot.type !== "float32" || others.length > 0) return undefined;
  const sides = operandsOf(dot.operands[0], "multiply");
  const [query, key] = [false, true].map((isKey) => sides.find((side) => dependsOn(side, keys) === isKey));
  if (query === undefined || key === undefined) return undefined;
  const ordered = reduction("sum", dot.axes, operation("multiply", [query, key]));
  return replaced(score, dot, ordered);
}

/** Takes `Σ exp(s - max s) / Σ exp(s - max s) * value`, with its factors in any order and with others among them. */
export function fuseAttention(body: Expression): Expression | undefined {
  if (body.kind !== "reduce" || !body.isContraction || body.type !== "float32") return undefined;
  const sides = operandsOf(body.operands[0], "multiply");
  const value = sides.find((side) => side.kind === "load");
  const factors: Expression[] = [];
  const divisors: Expression[] = [];
  const collect = (part: Expression): void => {
    const [dividend, divisor] = operandsOf(part, "divide");
    const operands = divisor ? [dividend] : operandsOf(part, "multiply");
    if (divisor) divisors.push(divisor);
    if (operands.length === 0) factors.push(part);
    operands.forEach(collect);
  };
  const weights = sides.find((side) => side !== value) ?? body;
  const [isKept = TRUE, kept = weights, filler = zeroOf("float32")] = operandsOf(weights, "select");
  collect(kept);
  const weight = factors.find((part) => part.kind === "call" && part.callee.name === "exp");
  if (value === undefined || weight === undefined || divisors.length !== 1) return undefined;
  const [score, greatest] = operandsOf(weight.operands[0], "subtract");
  if (!reduces(greatest, "max", score, body.axes) || !reduces(divisors[0], "sum", weight, body.axes)) return undefined;
  const one = constant("float32", 1);
  const factor = factors
    .toSpliced(factors.indexOf(weight), 1)
    .reduce((product, part) => (part === one ? product : operation("multiply", [product, part])), one);
  const ordered = withQueryFirst(score, body.axes);
  if (ordered === undefined || loopsIn([factor, isKept, filler]).length + filler.free.length > 0) return undefined;
  return reduction("sum", body.axes, call(WEIGHTED, [ordered, factor, value, isKept, filler]), true);
}
