import { generate, LazyTensor, map, type Scalar } from "../../ir/index.ts";
import {
  DTYPES,
  type DType,
  ensure,
  formatShape,
  INEXACT_TYPES,
  indices,
  NUMBER_TYPES,
  StatusError,
  storageTypeOf,
  UNKNOWN,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { fromBits, unsignedBits } from "../elementwise/bits.ts";
import { cast } from "../emit.ts";

const FRACTION_BITS: Partial<Record<DType, number>> = { float64: 52, float32: 23, float16: 10, bfloat16: 7 };

/** Clears the digits that `dtype` has no room for, so that the cast which follows rounds towards zero. */
function truncateFor(value: Scalar, dtype: DType): Scalar {
  const [from, to] = [FRACTION_BITS[value.type], FRACTION_BITS[storageTypeOf(dtype)]];
  if (from === undefined || to === undefined || from <= to) return value;
  return value.mapParts((part) => {
    const kept = unsignedBits(part, part.type).and(-1n << BigInt(from - to));
    return part.isNaN().select(part, kept.bitcast(part.type));
  });
}

export const Cast = defineOp("Cast", {
  inputs: { x: "SrcT" },
  outputs: { y: "DstT" },
  attrs: { SrcT: attr.type(), DstT: attr.type(), Truncate: attr.bool(false) },
  shape({ x }, { SrcT, DstT }) {
    if (SrcT === DstT || (DTYPES[SrcT].bytes > 0 && DTYPES[DstT].bytes > 0)) return x.shape;
    throw new StatusError("UNIMPLEMENTED", `x is ${SrcT} and DstT is ${DstT}, but only numbers and bools can be cast`);
  },
  lower: ({ x }, { DstT, Truncate }) => (Truncate ? map(DstT, [x], (value) => truncateFor(value, DstT)) : x.cast(DstT)),
  gradient: (dy, { attrs: { SrcT, DstT } }) => ({
    x: () => (INEXACT_TYPES.includes(SrcT) && INEXACT_TYPES.includes(DstT) ? cast(dy, SrcT) : null),
  }),
  saves: [],
});

/** The same little-endian bytes as values of the real dtype `dtype`, in any shape. */
function reinterpret(input: LazyTensor, dtype: DType): LazyTensor {
  const [from, to] = [8 * DTYPES[input.dtype].bytes, 8 * DTYPES[dtype].bytes];
  const bitsAt = (source: LazyTensor, at: (Scalar | number)[]) => unsignedBits(source.at(at), input.dtype);
  if (from >= to) {
    const flat = input.reshape([input.size]);
    return generate([input.size, from / to], dtype, ([element, piece]) => {
      const bits = bitsAt(flat, [element]);
      return fromBits(bits.shiftRight(piece.mul(to).convert(bits.type)), dtype);
    });
  }
  const groups = input.reshape([(input.size * from) / to, to / from]);
  return generate([groups.shape[0]], dtype, ([element]) => {
    const pieces = indices(to / from).map((piece) =>
      bitsAt(groups, [element, piece])
        .convert(to === 64 ? "uint64" : "uint32")
        .shiftLeft(piece * from),
    );
    return fromBits(
      pieces.reduce((word, piece) => word.or(piece)),
      dtype,
    );
  });
}

export const Bitcast = defineOp("Bitcast", {
  inputs: { input: "T" },
  outputs: { output: "type" },
  attrs: { T: attr.type(NUMBER_TYPES), type: attr.type(NUMBER_TYPES) },
  shape({ input: { shape } }, { T, type }) {
    const ratio = DTYPES[type].bytes / DTYPES[T].bytes;
    if (shape === null || ratio === 1) return shape;
    if (ratio < 1) return [...shape, 1 / ratio];
    ensure(
      shape.at(-1) === ratio || shape.at(-1) === UNKNOWN,
      () => `input has shape ${formatShape(shape)}, but its last dimension must be ${ratio} to make ${type} from ${T}`,
    );
    return shape.slice(0, -1);
  },
  lower({ input }, { T, type }, shape) {
    const stored = new LazyTensor(storageTypeOf(T), [input.toStorage()]);
    return LazyTensor.fromStorage(type, shape, reinterpret(stored, storageTypeOf(type)).parts[0]);
  },
  gradient: null,
});
