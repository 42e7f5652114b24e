// Arithmetic on coordinates that come from tensors, where one wrong bit picks another pixel or leaves the image.
import { type Scalar, scalarFunction } from "../../ir/index.ts";

const IMPLICIT_BIT = 2 ** 23;

const significandOf = (x: Scalar) =>
  x
    .bitcast("int32")
    .and(IMPLICIT_BIT - 1)
    .or(IMPLICIT_BIT);

const exponentOf = (x: Scalar) => x.bitcast("int32").shiftRight(23).and(255);

/**
 * The correctly rounded float32 quotient, which a GPU may miss by a few units in the last place. The remainder of the
 * significands is small, so integers that wrap give it exactly, and it says how far off the estimate is.
 */
export const divideExactly = scalarFunction("divideExactly", (dividend: Scalar, divisor: Scalar) => {
  const estimate = dividend.div(divisor);
  const [top, bottom] = [significandOf(dividend), significandOf(divisor)];
  const shift = top.less(bottom).select(24, 23);
  const scale = top.like(1).shiftLeft(shift);
  const rough = top.convert("float32").div(bottom.convert("float32")).mul(scale.convert("float32")).convert("int32");
  const remainder = top.mul(scale).sub(rough.mul(bottom));
  const units = remainder.convert("float32").div(bottom.convert("float32")).floor().convert("int32");
  const correction = remainder.sub(units.mul(bottom)).mul(2).greater(bottom).select(units.add(1), units);
  const exponent = exponentOf(dividend).sub(exponentOf(divisor)).sub(shift).add(149);
  const magnitude = exponent.shiftLeft(23).add(rough).add(correction).bitcast("float32");
  const isNormal = (field: Scalar) => field.sub(1).within(253);
  const isOrdinary = isNormal(exponentOf(dividend))
    .and(isNormal(exponentOf(divisor)))
    .and(isNormal(exponent));
  return isOrdinary.select(estimate.less(0).select(magnitude.neg(), magnitude), estimate);
});

/** A whole number as a coordinate. One that is too large, or NaN, stays outside any image. */
export function toPixel(position: Scalar): Scalar {
  return position
    .abs()
    .less(2 ** 30)
    .select(position.convert("int32"), -2);
}

/** The nearest pixel, with ties away from zero. */
export function nearestPixel(position: Scalar): Scalar {
  const whole = position.trunc();
  return toPixel(whole.add(position.sub(whole).mul(2).trunc()));
}
