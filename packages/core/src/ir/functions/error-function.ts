import { type Scalar, scalarFunction } from "../scalar.ts";
import { ERF_CENTRE, ERF_WHOLE, ERFC } from "./approximations.ts";
import { expOfSum, saturate } from "./exponential.ts";
import { approximate, timesSignOf, upperHalf } from "./floats.ts";

/** The slope of erf at 0. */
export const ERF_SLOPE = 2 / Math.sqrt(Math.PI);

export const erfc = scalarFunction("erfc", (x: Scalar) => {
  const magnitude = x.abs();
  const head = upperHalf(magnitude);
  const gaussian = expOfSum(head.mul(head).neg(), head.sub(magnitude).mul(head.add(magnitude)));
  const tail = magnitude.greater(27).select(0, gaussian.mul(approximate(ERFC, magnitude)));
  return x.less(0).select(x.like(2).sub(tail), tail);
});

export const erf = scalarFunction("erf", (x: Scalar) => {
  const [square, tangent] = [x.mul(x), x.abs().mul(ERF_SLOPE)];
  if (x.type === "float32") return saturate(x, 3.92, approximate(ERF_WHOLE, square, tangent));
  const outer = x.like(1).sub(erfc(x.abs()));
  return timesSignOf(square.less(1).select(approximate(ERF_CENTRE, square, tangent), outer), x);
});
