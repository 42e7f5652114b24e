// Exponentials, logarithms, and the hyperbolic functions that follow from them.
import { type Scalar, scalarFunction } from "../scalar.ts";
import { ATANH, EXPM1, TANH } from "./approximations.ts";
import {
  approximate,
  bitsOf,
  byPrecision,
  formatOf,
  higherTerms,
  isFiniteNumber,
  lowBitsOf,
  timesSignOf,
} from "./floats.ts";

/** ln 2 in two parts. The first is short, so that its product with an exponent is exact. */
export function ln2Parts(x: Scalar): [number, number] {
  return byPrecision(x, [45426 / 2 ** 16, 1.4286068e-6], [2977044471 / 2 ** 32, 1.9082149292705877e-10]);
}

/** `x = octaves * ln 2 + rest`, where `octaves` is whole and `rest` is within ln 2 / 2 of zero. */
function splitOctaves(x: Scalar): { octaves: Scalar; rest: Scalar } {
  const [high, low] = ln2Parts(x);
  const octaves = x.mul(Math.LOG2E).round();
  return { octaves, rest: octaves.mulAdd(-low, octaves.mulAdd(-high, x)) };
}

/** `value * 2 ** octaves`, which must be a normal number. */
function timesPowerOfTwo(value: Scalar, octaves: Scalar): Scalar {
  const shifted = lowBitsOf(octaves).shiftLeft(formatOf(value).fractionBits);
  return bitsOf(value).add(shifted).bitcast(value.type);
}

/** `result` where `exp(x)` is a normal number. Smaller results are zero, as in TensorFlow, and much faster for it. */
function limitToRange(x: Scalar, result: Scalar): Scalar {
  const [least, greatest] = byPrecision(x, [-87.33654, 88.72283], [-708.3964185322641, 709.782712893384]);
  const infinityOrNaN = x.mul(2 ** formatOf(x).bias);
  return x.lessEqual(greatest).select(x.less(least).select(0, result), infinityOrNaN);
}

export const exp = scalarFunction("exp", (x: Scalar) => {
  const { octaves, rest } = splitOctaves(x);
  return limitToRange(x, timesPowerOfTwo(approximate(EXPM1, rest).mulAdd(rest, 1), octaves));
});

/** `exp(head + tail)`, without the rounding of that sum, which a large `head` would magnify. */
export const expOfSum = scalarFunction("expOfSum", (head: Scalar, tail: Scalar) => {
  const [high, low] = ln2Parts(head);
  const sum = head.add(tail);
  const octaves = sum.mul(Math.LOG2E).round();
  const [restHead, restTail] = [octaves.mulAdd(-high, head), octaves.mulAdd(-low, tail)];
  const rest = restHead.add(restTail);
  const growth = restHead.add(higherTerms(EXPM1, rest).mulAdd(rest.mul(rest), restTail));
  // The rounded sum can be in range when the result is not quite.
  const fraction = growth.add(1);
  const overflows = octaves.greater(formatOf(head).bias).and(fraction.greaterEqual(1));
  return limitToRange(sum, overflows.select(Infinity, timesPowerOfTwo(fraction, octaves)));
});

/** Past this, `exp(-x)` is lost in the rounding of 1. */
const NEGLIGIBLE_DECAY = 40;

export const expm1 = scalarFunction("expm1", (x: Scalar) => {
  const { octaves, rest } = splitOctaves(x);
  const growth = approximate(EXPM1, rest, rest);
  const scale = timesPowerOfTwo(x.like(1), octaves);
  const moderate = octaves.equal(0).select(timesSignOf(growth.abs(), x), scale.mulAdd(growth, scale.sub(1)));
  return x.abs().less(NEGLIGIBLE_DECAY).select(moderate, exp(x).sub(1));
});

/** A positive normal `x` as `significand * 2 ** exponent`, with the significand in [√½, √2). */
function splitNormal(x: Scalar): { significand: Scalar; exponent: Scalar } {
  const { signedWord, fractionBits } = formatOf(x);
  const bits = x.bitcast(signedWord);
  const rootOfHalf = byPrecision(x, 0x3f3504f3n, 0x3fe6a09e667f3bcdn);
  const exponent = bits.sub(rootOfHalf).shiftRight(fractionBits);
  return {
    significand: bits.sub(exponent.shiftLeft(fractionBits)).bitcast(x.type),
    exponent: exponent.convert("int32").convert(x.type),
  };
}

/** The same for any positive finite `x`. */
export function splitExponent(x: Scalar): { significand: Scalar; exponent: Scalar } {
  const { bias, width } = formatOf(x);
  const isSubnormal = x.less(2 ** (1 - bias));
  const { significand, exponent } = splitNormal(isSubnormal.select(x.mul(2 ** width), x));
  return { significand, exponent: exponent.sub(isSubnormal.select(x.like(width), 0)) };
}

/** `log(x)` for `x = (1 + excess) * 2 ** exponent`, from `log(1 + f) = 2 atanh(s)` where `s = f / (2 + f)`. */
function logOfParts(x: Scalar, excess: Scalar, exponent: Scalar): Scalar {
  const s = excess.div(excess.add(2));
  const square = s.mul(s);
  // Since 2s = f - sf, the exact f can lead, and the rounding of s touches only a correction.
  const correction = higherTerms(ATANH, square).mulAdd(square.mul(-2), excess);
  const result = exponent.mulAdd(Math.LN2, excess.sub(s.mul(correction)));
  return x.equal(0).select(-Infinity, x.less(0).select(Number.NaN, isFiniteNumber(x).select(result, x)));
}

export const log = scalarFunction("log", (x: Scalar) => {
  const { significand, exponent } = splitExponent(x);
  return logOfParts(x, significand.sub(1), exponent);
});

export const log1p = scalarFunction("log1p", (x: Scalar) => {
  const sum = x.add(1);
  const { significand, exponent } = splitNormal(sum);
  return x.equal(0).select(x, logOfParts(sum, exponent.equal(0).select(x, significand.sub(1)), exponent));
});

export const sigmoid = scalarFunction("sigmoid", (x: Scalar) => x.like(1).div(exp(x.neg()).add(1)));

/** An odd function that rises to 1, from its estimate at `|x|`, which is good up to `limit`. */
export function saturate(x: Scalar, limit: number, estimate: Scalar): Scalar {
  return timesSignOf(x.abs().greater(limit).or(estimate.greater(1)).select(1, estimate), x);
}

export const tanh = scalarFunction("tanh", (x: Scalar) => {
  if (x.type === "float32") return saturate(x, 9, approximate(TANH, x.mul(x), x.abs()));
  const growth = expm1(x.abs().mul(2));
  return saturate(x, NEGLIGIBLE_DECAY, growth.div(growth.add(2)));
});

/** `exp(|x|) / 2`, which is finite a little further than `exp` is. */
function halfExp(x: Scalar): Scalar {
  return expOfSum(x.abs(), x.like(-Math.LN2));
}

export const sinh = scalarFunction("sinh", (x: Scalar) => {
  const growth = expm1(x.abs());
  const moderate = growth.add(growth.div(growth.add(1))).mul(0.5);
  return timesSignOf(x.abs().less(NEGLIGIBLE_DECAY).select(moderate, halfExp(x)), x);
});

export const cosh = scalarFunction("cosh", (x: Scalar) => halfExp(x).add(x.like(0.25).div(halfExp(x))));

/** `log1p(excess)`, where `1 + excess` tends to `2x` and may overflow on the way. */
function logNearDouble(x: Scalar, excess: Scalar): Scalar {
  const isHuge = x.greater(2 ** 28);
  return log1p(isHuge.select(x, excess)).add(isHuge.select(x.like(Math.LN2).sub(x.like(1).div(x)), 0));
}

export const asinh = scalarFunction("asinh", (x: Scalar) => {
  const square = x.mul(x);
  const excess = x.abs().add(square.div(square.add(1).sqrt().add(1)));
  return timesSignOf(logNearDouble(x.abs(), excess), x);
});

export const acosh = scalarFunction("acosh", (x: Scalar) => {
  const above = x.sub(1);
  return x.less(1).select(Number.NaN, logNearDouble(x, above.add(above.mul(x.add(1)).sqrt())));
});

export const atanh = scalarFunction("atanh", (x: Scalar) => {
  const magnitude = x.abs();
  return timesSignOf(log1p(magnitude.mul(2).div(x.like(1).sub(magnitude))).mul(0.5), x);
});
