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
  /** The imaginary part, if the value is complex. */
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

  /** A complex value from its parts. */
  static complex(real: Scalar, imaginary: ScalarLike): Scalar {
    return new Scalar(real.expression, real.like(imaginary).expression);
  }

  /** The type of the value, or of each of its parts. */
  get type(): ScalarType {
    return this.expression.type;
  }

  /** Whether it has an imaginary part. */
  get isComplex(): boolean {
    return this.imaginaryExpression !== undefined;
  }

  /** The real part. */
  get real(): Scalar {
    return new Scalar(this.expression);
  }

  /** The imaginary part, which is zero for a real value. */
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

  /** The sum. */
  add(other: ScalarLike): Scalar {
    return this.#applyToParts("add", other);
  }

  /** The difference. */
  sub(other: ScalarLike): Scalar {
    return this.#applyToParts("subtract", other);
  }

  /** The product. */
  mul(given: ScalarLike): Scalar {
    const other = this.like(given);
    if (!other.isComplex) return this.mapParts((part) => part.#apply("multiply", other));
    if (!this.isComplex) return other.mul(this);
    const real = this.real.mul(other.real).sub(this.imaginary.mul(other.imaginary));
    return Scalar.complex(real, this.real.mul(other.imaginary).add(this.imaginary.mul(other.real)));
  }

  /** The quotient. */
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

  /** The upper half of the full product of two integers. */
  mulHigh(other: ScalarLike): Scalar {
    return this.#apply("multiplyHigh", other);
  }

  /** What division leaves. */
  remainder(other: ScalarLike): Scalar {
    return this.#apply("remainder", other);
  }

  /** The negative. */
  neg(): Scalar {
    return this.mapParts((part) => part.#apply("negate"));
  }

  /** The complex conjugate. */
  conjugate(): Scalar {
    return this.isComplex ? Scalar.complex(this.real, this.imaginary.neg()) : this;
  }

  /** The magnitude of a real value. */
  abs(): Scalar {
    return this.#apply("abs");
  }

  /** The lesser. */
  min(other: ScalarLike): Scalar {
    return this.#apply("min", other);
  }

  /** The greater. */
  max(other: ScalarLike): Scalar {
    return this.#apply("max", other);
  }

  /** The nearest value in `[low, high]`. */
  clamp(low: ScalarLike, high: ScalarLike): Scalar {
    return this.min(high).max(low);
  }

  /** The square root of a real value. */
  sqrt(): Scalar {
    return this.#apply("sqrt");
  }

  /** Rounds down. */
  floor(): Scalar {
    return this.#apply("floor");
  }

  /** Rounds up. */
  ceil(): Scalar {
    return this.#apply("ceil");
  }

  /** Rounds towards zero. */
  trunc(): Scalar {
    return this.#apply("trunc");
  }

  /** Rounds to the nearest whole number, and a half to the even one. */
  round(): Scalar {
    return this.#apply("round");
  }

  /** Logical for booleans, and bitwise for integers. */
  and(other: ScalarLike): Scalar {
    return this.#apply("and", other);
  }

  /** Logical for booleans, and bitwise for integers. */
  or(other: ScalarLike): Scalar {
    return this.#apply("or", other);
  }

  /** Exclusive or, bit by bit. */
  xor(other: ScalarLike): Scalar {
    return this.#apply("xor", other);
  }

  /** Logical for a boolean, and bitwise for an integer. */
  not(): Scalar {
    return this.#apply("not");
  }

  /** Moves an integer's bits up. */
  shiftLeft(count: ScalarLike): Scalar {
    return this.#apply("shiftLeft", count);
  }

  /** Moves an integer's bits down. */
  shiftRight(count: ScalarLike): Scalar {
    return this.#apply("shiftRight", count);
  }

  /** `this === other`. */
  equal(other: ScalarLike): Scalar {
    const parts = this.#applyToParts("equal", other);
    return parts.isComplex ? parts.real.and(parts.imaginary) : parts;
  }

  /** `this !== other`. */
  notEqual(other: ScalarLike): Scalar {
    const parts = this.#applyToParts("notEqual", other);
    return parts.isComplex ? parts.real.or(parts.imaginary) : parts;
  }

  /** `this < other`. */
  less(other: ScalarLike): Scalar {
    return this.#apply("less", other);
  }

  /** `this <= other`. */
  lessEqual(other: ScalarLike): Scalar {
    return this.#apply("lessEqual", other);
  }

  /** `this > other`. */
  greater(other: ScalarLike): Scalar {
    return this.like(other).less(this);
  }

  /** `this >= other`. */
  greaterEqual(other: ScalarLike): Scalar {
    return this.like(other).lessEqual(this);
  }

  /** Whether it is not a number. */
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

  /** The same bits as another type. */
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
