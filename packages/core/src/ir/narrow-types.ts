// Dtypes narrower than a register. Their values are kept exact in 32 bits, so that fusing changes no result.
import { DTYPES, type DType, isComplex, storageTypeOf } from "../tensor/index.ts";
import { scalarTypeOf } from "./expression.ts";
import { Scalar, scalarFunction } from "./scalar.ts";

/** The float16 nearest to a float32, in the low 16 bits of a uint32. */
export const encodeFloat16 = scalarFunction(
  "encodeFloat16",
  (x: Scalar) => {
    const bits = x.bitcast("uint32");
    const magnitude = bits.and(0x7fffffff);
    const normal = magnitude.sub(0x38000000 - 0xfff).add(magnitude.shiftRight(13).and(1));
    const subnormal = x
      .abs()
      .mul(2 ** 24)
      .round()
      .convert("uint32");
    const special = magnitude.greater(0x7f800000).select(bits.like(0x7e00), 0x7c00);
    const finite = magnitude.less(0x38800000).select(subnormal, normal.shiftRight(13));
    return magnitude.less(0x47800000).select(finite, special).or(bits.shiftRight(16).and(0x8000));
  },
  "uint32",
);

export const decodeFloat16 = scalarFunction(
  "decodeFloat16",
  (bits: Scalar) => {
    const magnitude = bits.and(0x7fff);
    const rebias = magnitude.less(0x7c00).select(bits.like(0x38000000), 0x70000000);
    const subnormal = magnitude
      .convert("int32")
      .convert("float32")
      .mul(2 ** -24);
    const unsigned = magnitude.less(0x400).select(subnormal.bitcast("uint32"), magnitude.shiftLeft(13).add(rebias));
    return unsigned.or(bits.and(0x8000).shiftLeft(16)).bitcast("float32");
  },
  "float32",
);

export const roundToFloat16 = scalarFunction("roundToFloat16", (x: Scalar) => decodeFloat16(encodeFloat16(x)));

const roundToBfloat16 = scalarFunction("roundToBfloat16", (x: Scalar) => {
  const bits = x.bitcast("uint32");
  const rounded = bits.add(0x7fff).add(bits.shiftRight(16).and(1));
  return x.isNaN().select(0x7fc00000, rounded.and(0xffff0000)).bitcast("float32");
});

/** `value` as TensorFlow's `Cast` gives it: converted, then rounded or wrapped to what `dtype` can hold. */
export function castTo(value: Scalar, dtype: DType): Scalar {
  if (dtype === "bool") return value.real.convert("bool");
  const type = scalarTypeOf(storageTypeOf(dtype));
  if (isComplex(dtype)) return Scalar.complex(value.real.convert(type), value.imaginary.convert(type));
  const { kind, bytes } = DTYPES[dtype];
  const { expression } = value;
  if (bytes !== 1 && bytes !== 2) return value.real.convert(type);
  if (expression.kind === "load" && expression.source.dtype === dtype) return value.real;
  if (kind === "float") return (dtype === "float16" ? roundToFloat16 : roundToBfloat16)(value.real.convert(type));
  const spareBits = 32 - 8 * bytes;
  return value.real.convert("int32").convert(type).shiftLeft(spareBits).shiftRight(spareBits);
}
