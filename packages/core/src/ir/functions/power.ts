// Powers, roots and remainders.
import { loop } from "../control.ts";
import { type Scalar, scalarFunction } from "../scalar.ts";
import { ATANH } from "./approximations.ts";
import { expOfSum, ln2Parts, splitExponent } from "./exponential.ts";
import {
  formatOf,
  hasSignBit,
  higherTerms,
  isFiniteNumber,
  isInf,
  isOdd,
  isWhole,
  magnitudeBits,
  replaceWhere,
  timesSignOf,
  upperHalf,
} from "./floats.ts";

/** `log(x)` to several more bits than one float holds, as a head of half a float's digits and a tail. */
function extendedLog(x: Scalar): [head: Scalar, tail: Scalar] {
  const { significand, exponent } = splitExponent(x);
  const [above, below] = [significand.sub(1), significand.add(1)];
  const s = above.div(below);
  const [sHead, belowHead] = [upperHalf(s), upperHalf(below)];
  const belowTail = significand.sub(belowHead.sub(1));
  const sTail = sHead.neg().mulAdd(belowTail, sHead.neg().mulAdd(belowHead, above)).div(below);
  const square = s.mul(s);
  const [high, low] = ln2Parts(x);
  const small = exponent.mulAdd(low, higherTerms(ATANH, square).mulAdd(square.mul(s), sTail).mul(2));
  const head = upperHalf(exponent.mulAdd(high, sHead.mulAdd(2, small)));
  return [head, sHead.mulAdd(2, exponent.mulAdd(high, head.neg())).add(small)];
}

/** `x ** y` for a positive, finite `x`. */
function positivePower(x: Scalar, y: Scalar): Scalar {
  const [head, tail] = extendedLog(x);
  // A power this large already overflows or vanishes, unless `x` is 1.
  const limit = 2 ** (formatOf(x).width + 8);
  const power = y
    .abs()
    .less(limit)
    .select(y, timesSignOf(y.like(limit), y));
  const powerHead = upperHalf(power);
  return expOfSum(powerHead.mul(head), power.sub(powerHead).mulAdd(head, power.mul(tail)));
}

/** C's `pow`, except where `y` is 0. */
function generalPower(x: Scalar, y: Scalar): Scalar {
  const base = x.abs();
  const isOrdinary = base.greater(0).and(isFiniteNumber(x));
  const extreme = base.less(1).xor(y.less(0)).select(x.like(0), Infinity);
  const magnitude = isOrdinary.select(positivePower(base, y), extreme);
  const isUndefined = x
    .isNaN()
    .or(y.isNaN())
    .or(isOrdinary.and(x.less(0)).and(isWhole(y).not()));
  return x
    .equal(1)
    .select(1, isUndefined.select(Number.NaN, isOdd(y).and(hasSignBit(x)).select(magnitude.neg(), magnitude)));
}

export const pow = scalarFunction("pow", (x: Scalar, y: Scalar) => {
  // Squares and cubes are most of what programs ask for, and need no logarithm.
  const square = x.mul(x);
  const product = y.equal(2).select(square, y.equal(3).select(square.mul(x), y.equal(0).select(1, x)));
  const isGeneral = [0, 1, 2, 3].map((power) => y.notEqual(power)).reduce((a, b) => a.and(b));
  const [result] = replaceWhere(isGeneral, [isGeneral.select(x, product), y], ([base, power]) => [
    generalPower(base, power),
    power,
  ]);
  return result;
});

/** `sqrt(x² + y²)`, without overflow or underflow on the way. */
export const hypot = scalarFunction("hypot", (x: Scalar, y: Scalar) => {
  const { bias } = formatOf(x);
  const [limit, step] = [2 ** Math.round(0.4 * bias), 2 ** Math.round(0.6 * bias)];
  const size = x.abs().add(y.abs());
  const scale = size.greater(limit).select(1 / step, size.less(1 / limit).select(x.like(step), 1));
  const [a, b] = [x.mul(scale), y.mul(scale)];
  return isInf(x)
    .or(isInf(y))
    .select(Infinity, a.mulAdd(a, b.mul(b)).sqrt().div(scale));
});

/** `|x|` as a whole significand and a biased exponent, both unsigned words. */
function wholeParts(x: Scalar): { significand: Scalar; exponent: Scalar } {
  const { fractionBits } = formatOf(x);
  const exponent = magnitudeBits(x).shiftRight(fractionBits).max(1);
  return { significand: magnitudeBits(x).sub(exponent.sub(1).shiftLeft(fractionBits)), exponent };
}

/** The exact remainder of truncated division, with the sign of `x`: long division of the significands. */
export const fmod = scalarFunction("fmod", (x: Scalar, y: Scalar) => {
  const { width, fractionBits, bias, signedWord } = formatOf(x);
  const [dividend, divisor] = [wholeParts(x), wholeParts(y)];
  const isSmaller = magnitudeBits(x).less(magnitudeBits(y));
  const isUndefined = isFiniteNumber(x).not().or(y.isNaN()).or(y.equal(0));
  const spareBits = width - fractionBits - 1;
  const [remainder] = loop(
    Math.ceil((2 * bias) / spareBits),
    [dividend.significand, isSmaller.or(isUndefined).select(0, dividend.exponent.sub(divisor.exponent))],
    ([rest, places]) => {
      const step = places.min(spareBits);
      return [rest.shiftLeft(step).remainder(divisor.significand), places.sub(step)];
    },
    ([, places]) => places.greater(0),
  );
  const whole = remainder.remainder(divisor.significand).bitcast(signedWord).convert(x.type);
  const magnitude = whole.mul(2 ** -fractionBits).mul(divisor.exponent.shiftLeft(fractionBits).bitcast(x.type));
  return isUndefined.select(Number.NaN, isSmaller.select(x, timesSignOf(magnitude, x)));
});
