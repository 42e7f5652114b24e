// Index algebra. Sums of int32 multiples have one canonical form, so that strides can be read off an index, and so
// that the divisions which a reshape brings cancel where they can.
import { type Shape, stridesOf } from "../tensor/index.ts";
import { type Axis, create, type Expression, INT32_MAX, INT32_MIN, integer, shared } from "./expression.ts";

/** `scale` is a constant or a parameter. */
export interface Term {
  readonly operand: Expression;
  readonly scale: Expression;
}

/** The terms of any int32 expression, seen as a sum. */
export function termsOf(expression: Expression): Term[] {
  if (expression.kind === "constant") return [];
  if (expression.kind !== "affine") return [{ operand: expression, scale: integer(1) }];
  return termsAmong(expression.operands);
}

/** The terms of a sum with these operands. */
export function termsAmong(operands: readonly Expression[]): Term[] {
  const terms: Term[] = [];
  for (let at = 1; at < operands.length; at += 2) terms.push({ operand: operands[at], scale: operands[at + 1] });
  return terms;
}

/** What is added to `termsOf(expression)`: a constant or a parameter. */
export function offsetOf(expression: Expression): Expression {
  if (expression.kind === "constant") return expression;
  return expression.kind === "affine" ? expression.operands[0] : integer(0);
}

/** How far `index` moves with each step of `axis`, or `undefined` where that is not the same for every step. */
export function strideOf(index: Expression, axis: Axis): Expression | undefined {
  const moving = termsOf(index).filter(({ operand }) => operand.free.includes(axis));
  if (moving.length === 0) return integer(0);
  return moving.length === 1 && moving[0].operand === axis ? moving[0].scale : undefined;
}

/** Whether an int32 expression is always a multiple of `factor`, a power of two. */
export function isMultipleOf(expression: Expression, factor: number): boolean {
  if (expression.kind === "constant") return (expression.value as number) % factor === 0;
  if (expression.kind === "parameter") return expression.multipleOf % factor === 0;
  if (expression.kind !== "affine") return factor === 1;
  const isWhole = ({ operand, scale }: Term) => isMultipleOf(scale, factor) || isMultipleOf(operand, factor);
  return isMultipleOf(offsetOf(expression), factor) && termsOf(expression).every(isWhole);
}

/** `offset + Σ terms`, in canonical form when the offset and the scales are constants, and as given otherwise. */
export function affine(offset: Expression, terms: readonly Term[]): Expression {
  if (offset.kind !== "constant" || terms.some(({ scale }) => scale.kind !== "constant")) {
    return terms.length === 0 ? offset : sharedAffine(offset, terms);
  }
  const sum = new Sum(offset.value as number);
  for (let at = 0; at < terms.length; at++) sum.add(terms[at].operand, terms[at].scale.low);
  return sum.build();
}

/** `Σ operands[i] * scales[i]`. */
export function linear(operands: readonly Expression[], scales: readonly number[]): Expression {
  const sum = new Sum(0);
  for (let at = 0; at < operands.length; at++) sum.add(operands[at], scales[at]);
  return sum.build();
}

function sharedAffine(offset: Expression, terms: readonly Term[]): Expression {
  const operands = [offset];
  for (let at = 0; at < terms.length; at++) operands.push(terms[at].operand, terms[at].scale);
  return shared(
    "affine",
    operands,
    () => true,
    () => create("affine", "int32", operands, boundsOfSum(operands)),
  );
}

function boundsOfSum(operands: readonly Expression[]): { low: number; high: number } {
  let { low, high } = operands[0];
  for (let at = 1; at < operands.length; at += 2) {
    const a = operands[at];
    const b = operands[at + 1];
    low += Math.min(a.low * b.low, a.high * b.low, a.low * b.high, a.high * b.high);
    high += Math.max(a.low * b.low, a.high * b.low, a.low * b.high, a.high * b.high);
  }
  return low >= INT32_MIN && high <= INT32_MAX ? { low, high } : { low: INT32_MIN, high: INT32_MAX };
}

function isByConstant(expression: Expression, operator: "divide" | "remainder"): boolean {
  if (expression.kind !== "operation" || expression.operator !== operator) return false;
  const [dividend, divisor] = expression.operands;
  return expression.type === "int32" && divisor.kind === "constant" && divisor.low > 0 && dividend.low >= 0;
}

/** A sum being collected. Its operands stay in the order of their ids, and none has the scale 0. */
class Sum {
  readonly operands: Expression[] = [];
  readonly #scales: number[] = [];
  offset: number;

  constructor(offset: number) {
    this.offset = offset;
  }

  add(operand: Expression, scale: number): void {
    const { operands } = operand;
    if (operand.kind === "constant") {
      this.offset = (this.offset + Math.imul(operand.low, scale)) | 0;
    } else if (operand.kind === "affine" && operands.every(isOperandOrConstant)) {
      this.add(operands[0], scale);
      for (let at = 1; at < operands.length; at += 2) this.add(operands[at], Math.imul(operands[at + 1].low, scale));
    } else {
      this.#addTerm(operand, scale | 0);
    }
  }

  #addTerm(operand: Expression, scale: number): void {
    const { operands } = this;
    const scales = this.#scales;
    let at = operands.length;
    while (at > 0 && operands[at - 1].id >= operand.id) at--;
    if (at === operands.length) {
      if (scale === 0) return;
      operands.push(operand);
      scales.push(scale);
      return;
    }
    const replaced = operands[at] === operand ? 1 : 0;
    const total = (scale + replaced * scales[at]) | 0;
    operands.splice(at, replaced, ...(total === 0 ? [] : [operand]));
    scales.splice(at, replaced, ...(total === 0 ? [] : [total]));
  }

  build(): Expression {
    while (this.#rejoinOneDivision());
    const { operands, offset } = this;
    if (operands.length === 0) return integer(offset);
    if (operands.length === 1 && offset === 0 && this.#scales[0] === 1) return operands[0];
    const terms = operands.map((operand, at) => ({ operand, scale: integer(this.#scales[at]) }));
    return sharedAffine(integer(offset), terms);
  }

  /** `(x / c) * c + x % c` is `x`, and `(x / c % d) * c + x % c` is `x % (c * d)`. */
  #rejoinOneDivision(): boolean {
    for (let at = 0; at < this.operands.length; at++) {
      const operand = this.operands[at];
      if (!isByConstant(operand, "remainder")) continue;
      const scale = this.#scales[at];
      const [dividend, { low: divisor }] = operand.operands;
      const whole = quotient(dividend, divisor);
      for (const [position, other] of this.operands.entries()) {
        if (this.#scales[position] !== scale * divisor) continue;
        const isWrapped = isByConstant(other, "remainder") && other.operands[0] === whole;
        if (other !== whole && !isWrapped) continue;
        this.add(operand, -scale);
        this.add(other, -scale * divisor);
        this.add(isWrapped ? modulo(dividend, divisor * other.operands[1].low) : dividend, scale);
        return true;
      }
    }
    return false;
  }
}

function isOperandOrConstant(part: Expression, position: number): boolean {
  return position % 2 === 1 || part.kind === "constant";
}

/** `dividend` as `whole * factor + rest`, with neither negative; `undefined` if nothing can be taken out. */
function takeMultiples(dividend: Expression, factor: number): { whole: Expression; rest: Expression } | undefined {
  const offset = offsetOf(dividend);
  const terms = termsOf(dividend);
  if (offset.kind !== "constant" || terms.some(({ scale }) => scale.kind !== "constant")) return undefined;
  const whole = new Sum(Math.floor(offset.low / factor));
  const rest = new Sum(offset.low - whole.offset * factor);
  for (const { operand, scale } of terms) {
    if (scale.low % factor === 0) whole.add(operand, scale.low / factor);
    else rest.add(operand, scale.low);
  }
  if (whole.offset === 0 && whole.operands.length === 0) return undefined;
  const parts = { whole: whole.build(), rest: rest.build() };
  return parts.rest.low >= 0 && parts.whole.low >= 0 ? parts : undefined;
}

/** A split of `dividend` at a proper factor of `divisor`, whose `rest` is too small to carry. */
function takeFactor(dividend: Expression, divisor: number) {
  for (const { scale } of termsOf(dividend)) {
    const factor = scale.low;
    if (factor <= 1 || divisor % factor !== 0) continue;
    const parts = takeMultiples(dividend, factor);
    if (parts !== undefined && parts.rest.high < factor) return { ...parts, factor };
  }
  return undefined;
}

function division(operator: "divide" | "remainder", dividend: Expression, divisor: number): Expression {
  const operands = [dividend, integer(divisor)];
  const bounds =
    operator === "divide"
      ? { low: Math.trunc(dividend.low / divisor), high: Math.trunc(dividend.high / divisor) }
      : { low: dividend.low >= 0 ? 0 : 1 - divisor, high: divisor - 1 };
  return shared(
    "operation",
    operands,
    (candidate) => candidate.operator === operator,
    () => create("operation", "int32", operands, { operator, ...bounds }),
  );
}

/** int32 division by a positive constant, truncating. */
export function quotient(dividend: Expression, divisor: number): Expression {
  if (divisor === 1) return dividend;
  const least = Math.trunc(dividend.low / divisor);
  if (least === Math.trunc(dividend.high / divisor)) return integer(least);
  if (dividend.low < 0) return division("divide", dividend, divisor);
  if (isByConstant(dividend, "divide")) return quotient(dividend.operands[0], dividend.operands[1].low * divisor);
  if (isByConstant(dividend, "remainder") && dividend.operands[1].low % divisor === 0) {
    return modulo(quotient(dividend.operands[0], divisor), dividend.operands[1].low / divisor);
  }
  const multiples = takeMultiples(dividend, divisor);
  if (multiples !== undefined) return linear([multiples.whole, quotient(multiples.rest, divisor)], [1, 1]);
  const split = takeFactor(dividend, divisor);
  return split === undefined ? division("divide", dividend, divisor) : quotient(split.whole, divisor / split.factor);
}

/** int32 remainder by a positive constant, with the sign of the dividend. */
export function modulo(dividend: Expression, divisor: number): Expression {
  if (divisor === 1) return integer(0);
  const least = Math.trunc(dividend.low / divisor);
  if (least === Math.trunc(dividend.high / divisor)) return linear([dividend, integer(least)], [1, -divisor]);
  if (dividend.low < 0) return division("remainder", dividend, divisor);
  if (isByConstant(dividend, "remainder") && dividend.operands[1].low % divisor === 0) {
    return modulo(dividend.operands[0], divisor);
  }
  const multiples = takeMultiples(dividend, divisor);
  if (multiples !== undefined) return modulo(multiples.rest, divisor);
  const split = takeFactor(dividend, divisor);
  if (split === undefined) return division("remainder", dividend, divisor);
  return linear([modulo(split.whole, divisor / split.factor), split.rest], [split.factor, 1]);
}

/** The row-major position of `coordinates` in `shape`. */
export function flatten(coordinates: readonly Expression[], shape: Shape): Expression {
  return linear(coordinates, stridesOf(shape));
}

/** The coordinates of the row-major `position` in `shape`, which is not empty. */
export function unflatten(position: Expression, shape: Shape): Expression[] {
  let isOutermost = true;
  return stridesOf(shape).map((stride, dimension) => {
    if (shape[dimension] === 1) return integer(0);
    const whole = quotient(position, stride);
    const coordinate = isOutermost ? whole : modulo(whole, shape[dimension]);
    isOutermost = false;
    return coordinate;
  });
}
