// The logarithm of the gamma function and its derivatives. Each recurs up to where an asymptotic series takes over.
import { loop } from "../control.ts";
import { type Scalar, scalarFunction } from "../scalar.ts";
import { LOG_GAMMA } from "./approximations.ts";
import { exp, log } from "./exponential.ts";
import { approximate, byPrecision, isOdd, isWhole, polynomial } from "./floats.ts";
import { pow } from "./power.ts";
import { sin, tan } from "./trigonometric.ts";

const EULER_GAMMA = 0.5772156649015329;
/** B₂, B₄, and so on. */
const BERNOULLI = [1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6, -3617 / 510, 43867 / 798];
/** From here up, those terms are enough for float64. */
const ASYMPTOTIC_START = 10;

/** `Σ B₂ₖ weight(2k) / x²ᵏ⁻²`, from k = 1. */
function bernoulliSeries(x: Scalar, weight: (order: number) => number): Scalar {
  const terms = BERNOULLI.slice(0, byPrecision(x, 3, BERNOULLI.length));
  const coefficients = terms.map((term, index) => term * weight(2 * index + 2));
  return polynomial(x.like(1).div(x.mul(x)), coefficients);
}

/** `x` less its nearest whole number, times π: as good as `πx` to a function of period π. */
function halfTurnsOf(x: Scalar): Scalar {
  return x.sub(x.round()).mul(Math.PI);
}

function positiveLogGamma(x: Scalar): Scalar {
  const whole = x.round();
  const offset = x.sub(whole);
  // Γ(x) and Γ(2 + offset) differ by the factors that lie between them.
  let factors = whole.equal(0).select(x.mul(x.add(1)), whole.equal(1).select(x, 1));
  for (let step = 2; step < ASYMPTOTIC_START; step++)
    factors = factors.mul(whole.greater(step).select(offset.add(step), 1));
  const nearTwo = approximate(LOG_GAMMA, offset, offset.mul(1 - EULER_GAMMA));
  const recurred = nearTwo.add(whole.less(2).select(log(factors).neg(), log(factors)));
  const correction = bernoulliSeries(x, (order) => 1 / (order * (order - 1))).div(x);
  const stirling = x.sub(0.5).mulAdd(log(x).sub(1), correction.add((Math.log(2 * Math.PI) - 1) / 2));
  return x.less(ASYMPTOTIC_START).select(recurred, stirling);
}

/** `log |Γ(x)|`. */
export const lgamma = scalarFunction("lgamma", (x: Scalar) => {
  const direct = positiveLogGamma(x.less(0).select(x.like(1).sub(x), x));
  const reflected = x
    .like(Math.log(Math.PI))
    .sub(log(sin(halfTurnsOf(x)).abs()))
    .sub(direct);
  return x.lessEqual(0).and(isWhole(x)).select(Infinity, x.less(0).select(reflected, direct));
});

export const digamma = scalarFunction("digamma", (x: Scalar) => {
  const [shifted, skipped] = loop(
    ASYMPTOTIC_START,
    [x.less(0).select(x.like(1).sub(x), x), x.like(0)],
    ([at, sum]) => [at.add(1), sum.add(x.like(1).div(at))],
    ([at]) => at.less(ASYMPTOTIC_START),
  );
  const correction = bernoulliSeries(shifted, (order) => 1 / order)
    .div(shifted)
    .add(0.5)
    .div(shifted);
  const direct = log(shifted).sub(correction).sub(skipped);
  const reflected = direct.sub(x.like(Math.PI).div(tan(halfTurnsOf(x))));
  return x.lessEqual(0).and(isWhole(x)).select(Number.NaN, x.less(0).select(reflected, direct));
});

/** A negative `q` takes one step for each unit of its size. Past this many the result is NaN. */
const MOST_ZETA_STEPS = 50_000;

/** Hurwitz's `Σ (q + k)⁻ˣ`: the first terms one by one, and the rest by Euler and Maclaurin's formula. */
export const zeta = scalarFunction("zeta", (x: Scalar, q: Scalar) => {
  const [start, head] = loop(
    MOST_ZETA_STEPS,
    [q, x.like(0)],
    ([at, sum]) => [at.add(1), sum.add(pow(at, x.neg()))],
    // The formula wants a start beyond `x`, but for a huge `x` there is soon nothing left to sum.
    ([at], count) => at.less(ASYMPTOTIC_START).or(at.less(x.add(ASYMPTOTIC_START)).and(count.less(100))),
  );
  let factor = x.div(start.mul(2));
  let corrections = x.like(0.5);
  for (const [index, bernoulli] of BERNOULLI.slice(0, byPrecision(x, 4, BERNOULLI.length)).entries()) {
    const order = 2 * index + 2;
    corrections = factor.mulAdd(bernoulli, corrections);
    factor = factor.mul(x.add(order - 1).mul(x.add(order))).div(start.mul(start).mul((order + 1) * (order + 2)));
  }
  const scale = pow(start, x.like(1).sub(x));
  const tail = scale.equal(0).select(0, scale.mul(x.like(1).div(x.sub(1)).add(corrections.div(start))));
  const isPole = q.lessEqual(0).and(isWhole(q));
  const isDefined = q.greater(0).or(isWhole(x).and(isPole.and(isOdd(x)).not()));
  const total = isPole.select(Infinity, start.less(ASYMPTOTIC_START).select(Number.NaN, head.add(tail)));
  return x.equal(1).select(Infinity, x.greater(1).and(isDefined).select(total, Number.NaN));
});

export const polygamma = scalarFunction("polygamma", (order: Scalar, x: Scalar) => {
  const magnitude = exp(lgamma(order.add(1))).mul(zeta(order.add(1), x));
  const result = order.equal(0).select(digamma(x), isOdd(order).select(magnitude, magnitude.neg()));
  return isWhole(order).and(order.greaterEqual(0)).select(result, Number.NaN);
});
