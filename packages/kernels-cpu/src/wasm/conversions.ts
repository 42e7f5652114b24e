import { isFloatType, type ScalarType } from "@eagerflow/core/ir";
import { type Code, shuffle, simd } from "./encoder.ts";
import { hasRelaxedSimd } from "./features.ts";
import { isWide, ordinalOf, type Value } from "./values.ts";

const I32_WRAP = 0xa7;
export const EVEN_LANES = shuffle(0, 2, 4, 6);

function unsignedBit(type: ScalarType): number {
  return type.startsWith("uint") ? 1 : 0;
}

export function scalarBitcast(from: ScalarType, to: ScalarType): Code {
  return isFloatType(from) === isFloatType(to) ? [] : 0xbc + ordinalOf(to);
}

/** Between two different types, of which only `from` may be `bool`. Floats saturate, because nothing may trap. */
export function scalarConversion(from: ScalarType, to: ScalarType): Code {
  const [isFromWide, isToWide] = [isWide(from), isWide(to)];
  if (isFloatType(from)) {
    if (isFloatType(to)) return isToWide ? 0xbb : 0xb6;
    return [0xfc, (isToWide ? 4 : 0) + (isFromWide ? 2 : 0) + unsignedBit(to)];
  }
  if (isFloatType(to)) return (isToWide ? 0xb7 : 0xb2) + (isFromWide ? 2 : 0) + unsignedBit(from);
  if (isFromWide === isToWide) return [];
  return isToWide ? 0xac + unsignedBit(from) : I32_WRAP;
}

/** Four 32-bit lanes as 64-bit ones, given the instruction that widens the lower two. */
export function widen(vector: Code, instruction: Code = simd(0xc7)): Code[] {
  return [
    [vector, instruction],
    [vector, vector, shuffle(2, 3, 2, 3), instruction],
  ];
}

/** `undefined` where SIMD has no such conversion. Neither type is `bool`. */
export function vectorConversion(from: ScalarType, to: ScalarType, value: Value): Code[] | undefined {
  const [first, second] = value;
  const narrow = (instruction: Code) => [[first, instruction, second, instruction, shuffle(0, 1, 4, 5)]];
  if (!isFloatType(from) && !isFloatType(to)) {
    if (isWide(from) === isWide(to)) return [...value];
    return isWide(to) ? widen(first, simd(0xc7 + 2 * unsignedBit(from))) : [[first, second, EVEN_LANES]];
  }
  if (from.endsWith("int64") || to.endsWith("int64")) return undefined;
  if (to === "float64") return widen(first, simd(from === "float32" ? 0x5f : 0xfe + unsignedBit(from)));
  if (from === "float64") return narrow(simd(to === "float32" ? 0x5e : 0xfc + unsignedBit(to)));
  if (to === "float32") return [[first, simd(0xfa + unsignedBit(from))]];
  return [[first, simd(to === "int32" && hasRelaxedSimd() ? 0x101 : 0xf8 + unsignedBit(to))]];
}
