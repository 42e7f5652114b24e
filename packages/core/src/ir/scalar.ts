import { type DType, isComplex, storageTypeOf } from "../tensor/index.ts";
import { call, operation } from "./builders.ts";
import {
  constant,
  type Expression,
  type Operator,
  type ScalarFunction,
  type ScalarType,
  type ScalarValue,
  scalarTypeOf,
  zeroOf,
} from "./expression.ts";

/** A literal takes the type of the scalar that it meets. */
export type ScalarLike = Scalar | ScalarValue;

/**
 * One value in a formula. `Operator` gives the meaning of each method. A complex value is a pair of expressions, so
 * that nothing below this class knows of complex numbers.
 */
export class Scalar {
  /** The value, or its real part. */
  readonly expression: Expression;
  readonly imaginaryExpression: Expression | undefined;

  constructor(expression: Expression, imaginaryExpression?: Expression) {
    this.expression = expression;
    this.imaginaryExpression = imaginaryExpression;
  }

  /** A constant in the registers of `dtype`. */
  static of(dtype: DType, value: ScalarValue): Scalar {
    const type = scalarTypeOf(storageTypeOf(dtype));
    const real = value === 0 && !Object.is(value, -0) ? zeroOf(type) : constant(type, value);
    return new Scalar(real, isComplex(dtype) ? zeroOf(type) : undefined);
  }

  static complex(real: Scalar, imaginary: ScalarLike): Scalar {
    return new Scalar(real.expression, real.like(imaginary).expression);
  }

  /** The type of the value, or of each of its parts. */
  get type(): ScalarType {
    return this.expression.type;
  }

  get isComplex(): boolean {
    return this.imaginaryExpression !== undefined;
  }

  get real(): Scalar {
    return new Scalar(this.expression);
  }

  get imaginary(): Scalar {
    return new Scalar(this.imaginaryExpression ?? zeroOf(this.type));
  }

  /** `value` as a scalar of this one's type. */
  like(value: ScalarLike): Scalar {
    if (!(value instanceof Scalar)) return new Scalar(constant(this.type, value));
    if (value.type !== this.type) throw new TypeError(`A formula mixes ${this.type} and ${value.type}`);
    return value;
  }

  /** Applies a linear function to each part. */
  mapParts(transform: (part: Scalar) => Scalar): Scalar {
    return this.isComplex ? Scalar.complex(transform(this.real), transform(this.imaginary)) : transform(this);
  }

  #apply(operator: Operator, ...others: ScalarLike[]): Scalar {
    const operands = [this, ...others.map((other) => this.like(other))];
    if (operands.some((operand) => operand.isComplex))
      throw new TypeError(`${operator} is not defined on complex values`);
    const expressions = operands.map((operand) => operand.expression);
    return new Scalar(operation(operator, expressions));
  }

  #applyToParts(operator: Operator, given: ScalarLike): Scalar {
    const other = this.like(given);
    const real = this.real.#apply(operator, other.real);
    if (!this.isComplex && !other.isComplex) return real;
    return Scalar.complex(real, this.imaginary.#apply(operator, other.imaginary));
  }

  add(other: ScalarLike): Scalar {
    return this.#applyToParts("add", other);
  }

  sub(other: ScalarLike): Scalar {
    return this.#applyToParts("subtract", other);
  }

  mul(given: ScalarLike): Scalar {
    const other = this.like(given);
    if (!other.isComplex) return this.mapParts((part) => part.#apply("multiply", other));
    if (!this.isComplex) return other.mul(this);
    const real = this.real.mul(other.real).sub(this.imaginary.mul(other.imaginary));
    return Scalar.complex(real, this.real.mul(other.imaginary).add(this.imaginary.mul(other.real)));
  }

  div(given: ScalarLike): Scalar {
    const other = this.like(given);
    if (!other.isComplex) return this.mapParts((part) => part.#apply("divide", other));
    // Scaling first keeps the squared modulus from overflowing.
    const scale = other.real.abs().max(other.imaginary.abs());
    const unit = other.div(scale);
    const squaredModulus = unit.real.mul(unit.real).add(unit.imaginary.mul(unit.imaginary));
    return this.mul(unit.conjugate()).div(squaredModulus).div(scale);
  }

  /** `this * factor + addend`, fused where the device can. */
  mulAdd(factor: ScalarLike, addend: ScalarLike): Scalar {
    return this.#apply("multiplyAdd", factor, addend);
  }

  mulHigh(other: ScalarLike): Scalar {
    return this.#apply("multiplyHigh", other);
  }

  remainder(other: ScalarLike): Scalar {
    return this.#apply("remainder", other);
  }

  neg(): Scalar {
    return this.mapParts((part) => part.#apply("negate"));
  }

  conjugate(): Scalar {
    return this.isComplex ? Scalar.complex(this.real, this.imaginary.neg()) : this;
  }

  abs(): Scalar {
    return this.#apply("abs");
  }

  min(other: ScalarLike): Scalar {
    return this.#apply("min", other);
  }

  max(other: ScalarLike): Scalar {
    return this.#apply("max", other);
  }

  clamp(low: ScalarLike, high: ScalarLike): Scalar {
    return this.min(high).max(low);
  }

  sqrt(): Scalar {
    return this.#apply("sqrt");
  }

  floor(): Scalar {
    return this.#apply("floor");
  }

  ceil(): Scalar {
    return this.#apply("ceil");
  }

  trunc(): Scalar {
    return this.#apply("trunc");
  }

  round(): Scalar {
    return this.#apply("round");
  }

  and(other: ScalarLike): Scalar {
    return this.#apply("and", other);
  }

  or(other: ScalarLike): Scalar {
    return this.#apply("or", other);
  }

  xor(other: ScalarLike): Scalar {
    return this.#apply("xor", other);
  }

  not(): Scalar {
    return this.#apply("not");
  }

  shiftLeft(count: ScalarLike): Scalar {
    return this.#apply("shiftLeft", count);
  }

  shiftRight(count: ScalarLike): Scalar {
    return this.#apply("shiftRight", count);
  }

  equal(other: ScalarLike): Scalar {
    const parts = this.#applyToParts("equal", other);
    return parts.isComplex ? parts.real.and(parts.imaginary) : parts;
  }

  notEqual(other: ScalarLike): Scalar {
    const parts = this.#applyToParts("notEqual", other);
    return parts.isComplex ? parts.real.or(parts.imaginary) : parts;
  }

  less(other: ScalarLike): Scalar {
    return this.#apply("less", other);
  }

  lessEqual(other: ScalarLike): Scalar {
    return this.#apply("lessEqual", other);
  }

  greater(other: ScalarLike): Scalar {
    return this.like(other).less(this);
  }

  greaterEqual(other: ScalarLike): Scalar {
    return this.like(other).lessEqual(this);
  }

  isNaN(): Scalar {
    return this.#apply("isNaN");
  }

  /** Whether this int32 is in `[0, extent)`. */
  within(extent: ScalarLike): Scalar {
    return this.#apply("within", extent);
  }

  /** `this ? whenTrue : whenFalse`. Two literals give an int32. */
  select(whenTrue: ScalarLike, whenFalse: ScalarLike): Scalar {
    const model = [whenTrue, whenFalse].find((side) => side instanceof Scalar) ?? Scalar.of("int32", 0);
    const [a, b] = [model.like(whenTrue), model.like(whenFalse)];
    const choose = (x: Scalar, y: Scalar) => operation("select", [this.expression, x.expression, y.expression]);
    return new Scalar(choose(a, b), a.isComplex || b.isComplex ? choose(a.imaginary, b.imaginary) : undefined);
  }

  /** The same number in another register type; see `castTo` for dtypes. */
  convert(type: ScalarType): Scalar {
    if (type === "bool") return this.type === "bool" ? this : this.notEqual(0);
    return this.mapParts((part) => new Scalar(operation("convert", [part.expression], type)));
  }

  bitcast(type: ScalarType): Scalar {
    return new Scalar(operation("bitcast", [this.expression], type));
  }

  /** An integer as an int32 coordinate. A value too wide for one saturates, and so stays out of bounds. */
  toIndex(): Scalar {
    if (this.type === "int32") return this;
    const limited = this.min(2 ** 31 - 1);
    return (this.type === "int64" ? limited.max(1 - 2 ** 31) : limited).convert("int32");
  }
}

/**
 * Names a real function of real scalars. It stays one call until a backend prints it, which keeps fusion quick and
 * lets a backend substitute its own. `body` may look at its arguments' `type`, and must not load.
 */
export function scalarFunction<Arguments extends Scalar[]>(
  name: string,
  body: (...operands: Arguments) => Scalar,
  resultType?: ScalarType,
): (...operands: Arguments) => Scalar {
  const callee: ScalarFunction = {
    name,
    resultType,
    body: (...operands) => body(...(operands.map((operand) => new Scalar(operand)) as Arguments)).expression,
  };
  return (...operands) => {
    const expressions = operands.map((operand) => operand.expression);
    return new Scalar(call(callee, expressions));
  };
}
