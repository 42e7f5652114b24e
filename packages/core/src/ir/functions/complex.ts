// The functions that also take complex values. Each picks its real or its complex form by its argument.
import { Scalar } from "../scalar.ts";
import * as exponential from "./exponential.ts";
import { isInf, timesSignOf } from "./floats.ts";
import { hypot, pow as realPow } from "./power.ts";
import * as trigonometric from "./trigonometric.ts";

type Unary = (x: Scalar) => Scalar;

function extend(real: Unary, complex: Unary): Unary {
  return (x) => (x.isComplex ? complex(x) : real(x));
}

const timesI: Unary = (z) => Scalar.complex(z.imaginary.neg(), z.real);
const overI: Unary = (z) => Scalar.complex(z.imaginary, z.real.neg());
const oneMinus: Unary = (z) => z.like(1).sub(z);

/** `size * factor`, where a zero factor wins over an infinite size. */
function scaled(size: Scalar, factor: Scalar): Scalar {
  return factor.equal(0).select(factor, size.mul(factor));
}

/** `along * cos(angle) + i * across * sin(angle)`. */
function onEllipse(along: Scalar, across: Scalar, angle: Scalar): Scalar {
  return Scalar.complex(along.mul(trigonometric.cos(angle)), scaled(across, trigonometric.sin(angle)));
}

/** The absolute value, which is real. */
export const modulus: Unary = extend(
  (x) => x.abs(),
  (z) => hypot(z.real, z.imaginary),
);

export const argument: Unary = (z) => trigonometric.atan2(z.imaginary, z.real);

export const sqrt: Unary = extend(
  (x) => x.sqrt(),
  (z) => {
    const { real, imaginary } = z;
    const larger = modulus(z.mul(0.5)).add(real.abs().mul(0.5)).sqrt();
    const smaller = larger.equal(0).select(0, imaginary.abs().mul(0.5).div(larger));
    const root = real.less(0).select(Scalar.complex(smaller, larger), Scalar.complex(larger, smaller));
    const limited = isInf(imaginary).select(Scalar.complex(z.like(Infinity), Infinity), root);
    return Scalar.complex(limited.real, timesSignOf(limited.imaginary, imaginary));
  },
);

/** The exponential. */
export const exp: Unary = extend(exponential.exp, ({ real, imaginary }) => {
  const size = exp(real);
  return size.equal(0).select(0, onEllipse(size, size, imaginary));
});

/** `exp(x) - 1`, accurate near zero. */
export const expm1: Unary = extend(exponential.expm1, (z) => {
  // cos(y) - 1 = -2 sin²(y / 2), which does not cancel.
  const halfSine = sin(z.imaginary.mul(0.5));
  const real = expm1(z.real).mul(cos(z.imaginary)).sub(halfSine.mul(halfSine).mul(2));
  return Scalar.complex(real, exp(z).imaginary);
});

/** The natural logarithm. */
export const log: Unary = extend(exponential.log, (z) => Scalar.complex(log(modulus(z)), argument(z)));

/** `log(1 + x)`, accurate near zero. */
export const log1p: Unary = extend(exponential.log1p, (z) => {
  const { real, imaginary } = z;
  const direct = log(Scalar.complex(real.add(1), imaginary));
  const nearZero = log1p(real.mulAdd(real.add(2), imaginary.mul(imaginary))).mul(0.5);
  return Scalar.complex(real.abs().add(imaginary.abs()).less(0.5).select(nearZero, direct.real), direct.imaginary);
});

/** The hyperbolic sine. */
export const sinh: Unary = extend(exponential.sinh, (z) => onEllipse(sinh(z.real), cosh(z.real), z.imaginary));
/** The hyperbolic cosine. */
export const cosh: Unary = extend(exponential.cosh, (z) => onEllipse(cosh(z.real), sinh(z.real), z.imaginary));

// Kahan's form, from "Branch Cuts for Complex Elementary Functions".
/** The hyperbolic tangent. */
export const tanh: Unary = extend(exponential.tanh, ({ real, imaginary }) => {
  const [tangent, s] = [tan(imaginary), sinh(real)];
  const secantSquared = tangent.mulAdd(tangent, 1);
  const divisor = secantSquared.mul(s).mulAdd(s, 1);
  const quotient = Scalar.complex(secantSquared.mul(s).mul(cosh(real)), tangent).div(divisor);
  const decay = exp(real.abs().mul(-2)).mul(4);
  const saturated = Scalar.complex(timesSignOf(real.like(1), real), decay.mul(tangent).div(secantSquared));
  return real.abs().greater(20).select(saturated, quotient);
});

/** `1 / (1 + exp(-x))`. */
export const sigmoid: Unary = extend(exponential.sigmoid, (z) => {
  const isLeft = z.real.less(0);
  const decay = exp(isLeft.select(z, z.neg()));
  return isLeft.select(decay, 1).div(decay.add(1));
});

/** The sine. */
export const sin: Unary = extend(trigonometric.sin, (z) => overI(sinh(timesI(z))));
/** The cosine. */
export const cos: Unary = extend(trigonometric.cos, (z) => cosh(timesI(z)));
/** The tangent. */
export const tan: Unary = extend(trigonometric.tan, (z) => overI(tanh(timesI(z))));

/** `sqrt(1 - z)` and `sqrt(1 + z)`, from which Kahan builds the inverse functions. Zeros keep their signs. */
function rootsAroundOne({ real, imaginary }: Scalar): [Scalar, Scalar] {
  return [sqrt(Scalar.complex(oneMinus(real), imaginary.neg())), sqrt(Scalar.complex(real.add(1), imaginary))];
}

/** The inverse sine. */
export const asin: Unary = extend(trigonometric.asin, (z) => {
  const [below, above] = rootsAroundOne(z);
  const real = trigonometric.atan2(z.real, below.mul(above).real);
  return Scalar.complex(real, asinh(below.conjugate().mul(above).imaginary));
});

/** The inverse cosine. */
export const acos: Unary = extend(trigonometric.acos, (z) => {
  const [below, above] = rootsAroundOne(z);
  return Scalar.complex(trigonometric.atan2(below.real, above.real).mul(2), asin(z).imaginary.neg());
});

/** The inverse hyperbolic sine. */
export const asinh: Unary = extend(exponential.asinh, (z) => overI(asin(timesI(z))));

/** The inverse hyperbolic cosine. */
export const acosh: Unary = extend(exponential.acosh, (z) => {
  const { real, imaginary } = acos(z);
  return Scalar.complex(imaginary.abs(), timesSignOf(real, z.imaginary));
});

/** The inverse hyperbolic tangent. */
export const atanh: Unary = extend(exponential.atanh, (z) => log1p(z).sub(log1p(z.neg())).mul(0.5));
/** The inverse tangent. */
export const atan: Unary = extend(trigonometric.atan, (z) => overI(atanh(timesI(z))));

/** The first argument to the power of the second. */
export function pow(x: Scalar, y: Scalar): Scalar {
  if (!x.isComplex && !y.isComplex) return realPow(x, y);
  const general = exp(y.mul(log(Scalar.complex(x.real, x.imaginary))));
  return y.equal(0).select(1, x.equal(0).and(y.real.greater(0)).select(0, general));
}
