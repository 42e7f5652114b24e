// What the scalar functions are built from: the fields of a float, polynomials, and a way to skip rare work.
import { loop } from "../control.ts";
import { type Scalar, scalarFunction } from "../scalar.ts";

const FLOAT32 = { word: "uint32", signedWord: "int32", width: 32, fractionBits: 23, bias: 127 } as const;
const FLOAT64 = { word: "uint64", signedWord: "int64", width: 64, fractionBits: 52, bias: 1023 } as const;

export function formatOf({ type }: Scalar): typeof FLOAT32 | typeof FLOAT64 {
  if (type !== "float32" && type !== "float64") throw new TypeError(`A function of floats was given ${type}`);
  return type === "float32" ? FLOAT32 : FLOAT64;
}

/** The choice that suits the precision of `x`. */
export function byPrecision<Choice>(x: Scalar, single: Choice, double: Choice): Choice {
  return formatOf(x) === FLOAT32 ? single : double;
}

export function bitsOf(x: Scalar): Scalar {
  return x.bitcast(formatOf(x).word);
}

function signMask(x: Scalar): bigint {
  return 1n << BigInt(formatOf(x).width - 1);
}

export function magnitudeBits(x: Scalar): Scalar {
  return bitsOf(x).and(signMask(x) - 1n);
}

/** Unlike `x < 0`, this is true of -0. */
export function hasSignBit(x: Scalar): Scalar {
  return x.bitcast(formatOf(x).signedWord).less(0);
}

/** `value`, negated where `model` has its sign bit. */
export function timesSignOf(value: Scalar, model: Scalar): Scalar {
  return bitsOf(value)
    .xor(bitsOf(model).and(signMask(model)))
    .bitcast(value.type);
}

function infinityBits(x: Scalar): bigint {
  const { bias, fractionBits } = formatOf(x);
  return BigInt(2 * bias + 1) << BigInt(fractionBits);
}

// These test bits, since a shader compiler may assume that no float is infinite.
export const isFiniteNumber = scalarFunction("isFinite", (x: Scalar) => magnitudeBits(x).less(infinityBits(x)), "bool");
export const isInf = scalarFunction("isInf", (x: Scalar) => magnitudeBits(x).equal(infinityBits(x)), "bool");

/** The leading half of the digits of `x`. The product of two such halves is exact. */
export function upperHalf(x: Scalar): Scalar {
  return bitsOf(x)
    .and(-1n << byPrecision(x, 12n, 27n))
    .bitcast(x.type);
}

/** An unsigned word that ends in the two's complement of `whole`, a small whole float. Cheaper than a conversion. */
export function lowBitsOf(whole: Scalar): Scalar {
  return bitsOf(whole.add(1.5 * 2 ** formatOf(whole).fractionBits));
}

/** Horner's rule. The constant term comes first. */
export function polynomial(x: Scalar, coefficients: readonly number[]): Scalar {
  const terms = coefficients.map((coefficient) => x.like(coefficient));
  return terms.reduceRight((higher, term) => higher.mulAdd(x, term));
}

/** For each precision, the coefficients of a polynomial, and of a second that divides it. */
export type Approximation = Readonly<Record<string, readonly (readonly number[])[]>>;

/** The approximation at `x`, times `factor` if that is given. */
export function approximate(approximation: Approximation, x: Scalar, factor?: Scalar): Scalar {
  const [numerator, denominator] = approximation[x.type].map((coefficients) => polynomial(x, coefficients));
  const scaled = factor === undefined ? numerator : numerator.mul(factor);
  return denominator === undefined ? scaled : scaled.div(denominator);
}

/** `(p(x) - 1) / x` for a polynomial approximation `p`, so that a caller can add the leading term last. */
export function higherTerms(approximation: Approximation, x: Scalar): Scalar {
  return polynomial(x, approximation[x.type][0].slice(1));
}

/**
 * `replace(values)` where `condition` holds, and `values` elsewhere. It is a loop of at most one step, so unlike a
 * `select` it costs little where no neighbouring element needs it. Work on anything but `values` is not skipped.
 */
export function replaceWhere<const Values extends readonly Scalar[]>(
  condition: Scalar,
  values: Values,
  replace: (values: Values) => Values,
): Values {
  return loop(1, values, replace, () => condition);
}

/** Whether adding `term` can still change `total`. It is false of NaN, which so ends a series. */
export function isSignificant(term: Scalar, total: Scalar): Scalar {
  return term.abs().greater(total.abs().mul(2 ** -(formatOf(term).fractionBits + 1)));
}

export function isWhole(x: Scalar): Scalar {
  return x.trunc().equal(x);
}

export function isOdd(x: Scalar): Scalar {
  return isWhole(x).and(isWhole(x.mul(0.5)).not());
}
