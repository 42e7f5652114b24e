// Between real values and the bits that store them.
import { decodeFloat16, encodeFloat16, type Scalar, scalarTypeOf } from "../../ir/index.ts";
import { DTYPES, type DType, storageTypeOf } from "../../tensor/index.ts";

/** A uint64 for a dtype of eight bytes, and otherwise a uint32 whose spare bits are zero. */
export function unsignedBits(value: Scalar, dtype: DType): Scalar {
  if (dtype === "float16") return encodeFloat16(value);
  const { bytes } = DTYPES[dtype];
  const bits = value.bitcast(bytes === 8 ? "uint64" : "uint32");
  if (dtype === "bfloat16") return bits.shiftRight(16);
  return bytes < 4 ? bits.and(2 ** (8 * bytes) - 1) : bits;
}

/** The value whose bits are the low ones of `word`. A narrow integer is left for `generate` to wrap. */
export function fromBits(word: Scalar, dtype: DType): Scalar {
  const bits = word.convert(DTYPES[dtype].bytes === 8 ? "uint64" : "uint32");
  if (dtype === "float16") return decodeFloat16(bits);
  return (dtype === "bfloat16" ? bits.shiftLeft(16) : bits).bitcast(scalarTypeOf(storageTypeOf(dtype)));
}
