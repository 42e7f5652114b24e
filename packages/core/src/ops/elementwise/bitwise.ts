import type { Scalar } from "../../ir/index.ts";
import { DTYPES, type DType, INTEGER_TYPES } from "../../tensor/index.ts";
import { attr } from "../define.ts";
import { binary, pointwise, unary } from "../pointwise.ts";
import { unsignedBits } from "./bits.ts";

export const Invert = unary("Invert", INTEGER_TYPES, (x) => x.not(), null);
export const BitwiseAnd = binary("BitwiseAnd", INTEGER_TYPES, (x, y) => x.and(y));
export const BitwiseOr = binary("BitwiseOr", INTEGER_TYPES, (x, y) => x.or(y));
export const BitwiseXor = binary("BitwiseXor", INTEGER_TYPES, (x, y) => x.xor(y));

/** TensorFlow clamps a shift, where hardware would wrap it. */
function places(y: Scalar, dtype: DType): Scalar {
  return y.clamp(0, 8 * DTYPES[dtype].bytes - 1);
}

export const LeftShift = binary("LeftShift", INTEGER_TYPES, (x, y, T) => x.shiftLeft(places(y, T)));
export const RightShift = binary("RightShift", INTEGER_TYPES, (x, y, T) => x.shiftRight(places(y, T)));

/** Adds the bits of a uint32 in pairs, then in fours, and then its bytes with one multiplication. */
function countBits(word: Scalar): Scalar {
  const pairs = word.sub(word.shiftRight(1).and(0x55555555));
  const fours = pairs.and(0x33333333).add(pairs.shiftRight(2).and(0x33333333));
  return fours.add(fours.shiftRight(4)).and(0x0f0f0f0f).mul(0x01010101).shiftRight(24);
}

export const PopulationCount = pointwise("PopulationCount", {
  inputs: { x: "T" },
  outputs: { y: "uint8" },
  attrs: { T: attr.type(INTEGER_TYPES) },
  formula({ x }, { T }) {
    const bits = unsignedBits(x, T);
    const lowCount = countBits(bits.convert("uint32"));
    return bits.type === "uint32" ? lowCount : lowCount.add(countBits(bits.shiftRight(32).convert("uint32")));
  },
  gradient: null,
});
