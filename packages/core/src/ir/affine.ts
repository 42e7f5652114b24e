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
  const terms: Term[] = [];
  for (let position = 1; position < expression.operands.length; position += 2) {
    terms.push({ operand: expression.operands[position], scale: expression.operands[position + 1] });
  }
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
  for (const { operand, scale } of terms) sum.add(operand, scale.low);
  return sum.build();
}

/** `Σ operands[i] * scales[i]`. */
export function linear(operands: readonly Expression[], scales: readonly number[]): Expression {
  const sum = new Sum(0);
  for (const [position, operand] of operands.entries()) sum.add(operand, scales[position]);
  return sum.build();
}

function sharedAffine(offset: Expression, terms: readonly Term[]): Expression {
  const operands = [offset];
  let { low, high } = offset;
  for (const { operand, scale } of terms) {
    operands.push(operand, scale);
    const ends = [
      operand.low * scale.low,
      operand.high * scale.low,
      operand.low * scale.high,
      operand.high * scale.high,
    ];
    low += Math.min(...ends);
    high += Math.max(...ends);
  }
  const bounds = low >= INT32_MIN && high <= INT32_MAX ? { low, high } : {};
  return shared(
    "affine",
    operands,
    () => true,
    () => create("affine", "int32", operands, bounds),
  );
}

function isByConstant(expression: Expression, operator: "divide" | "remainder"): boolean {
  if (expression.kind !== "operation" || expression.operator !== operator) return false;
  const [dividend, divisor] = expression.operands;
  return expression.type === "int32" && divisor.kind === "constant" && divisor.low > 0 && dividend.low >= 0;
}

/** A sum being collected. */
class Sum {
  readonly scales = new Map<Expression, number>();
  offset: number;

  constructor(offset: number) {
    this.offset = offset;
  }

  add(operand: Expression, scale: number): void {
    const { operands } = operand;
    if (operand.kind === "constant") {
      this.offset = (this.offset + Math.imul(operand.low, scale)) | 0;
    } else if (operand.kind === "affine" && operands.every((part, at) => at % 2 === 1 || part.kind === "constant")) {
      this.add(operands[0], scale);
      for (let at = 1; at < operands.length; at += 2) this.add(operands[at], Math.imul(operands[at + 1].low, scale));
    } else {
      const total = ((this.scales.get(operand) ?? 0) + scale) | 0;
      if (total === 0) this.scales.delete(operand);
      else this.scales.set(operand, total);
    }
  }

  build(): Expression {
    while (this.#rejoinOneDivision());
    const terms = Array.from(this.scales, ([operand, scale]) => ({ operand, scale: integer(scale) }));
    if (terms.length === 0) return integer(this.offset);
    if (terms.length === 1 && this.offset === 0 && terms[0].scale.low === 1) return terms[0].operand;
    terms.sort((a, b) => a.operand.id - b.operand.id);
    return sharedAffine(integer(this.offset), terms);
  }

  /** `(x / c) * c + x % c` is `x`, and `(x / c % d) * c + x % c` is `x % (c * d)`. */
  #rejoinOneDivision(): boolean {
    for (const [operand, scale] of this.scales) {
      if (!isByConstant(operand, "remainder")) continue;
      const [dividend, { low: divisor }] = operand.operands;
      const whole = quotient(dividend, divisor);
      for (const [other, otherScale] of this.scales) {
        if (otherScale !== scale * divisor) continue;
        const isWrapped = isByConstant(other, "remainder") && other.operands[0] === whole;
        if (other !== whole && !isWrapped) continue;
        this.scales.delete(operand);
        this.scales.delete(other);
        this.add(isWrapped ? modulo(dividend, divisor * other.operands[1].low) : dividend, scale);
        return true;
      }
    }
    return false;
  }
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
  if (whole.offset === 0 && whole.scales.size === 0) return undefined;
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
