export type DTypeKind = "float" | "signed" | "unsigned" | "bool" | "complex" | "string" | "resource" | "variant";

export interface DTypeFacts {
  readonly kind: DTypeKind;
  /** Bytes for one element; 0 where elements are not plain bytes. */
  readonly bytes: number;
  /** The value in TensorFlow's `DataType` enum. */
  readonly code: number;
}

export const DTYPES = {
  float32: { kind: "float", bytes: 4, code: 1 },
  float64: { kind: "float", bytes: 8, code: 2 },
  int32: { kind: "signed", bytes: 4, code: 3 },
  uint8: { kind: "unsigned", bytes: 1, code: 4 },
  int16: { kind: "signed", bytes: 2, code: 5 },
  int8: { kind: "signed", bytes: 1, code: 6 },
  string: { kind: "string", bytes: 0, code: 7 },
  complex64: { kind: "complex", bytes: 8, code: 8 },
  int64: { kind: "signed", bytes: 8, code: 9 },
  bool: { kind: "bool", bytes: 1, code: 10 },
  bfloat16: { kind: "float", bytes: 2, code: 14 },
  uint16: { kind: "unsigned", bytes: 2, code: 17 },
  complex128: { kind: "complex", bytes: 16, code: 18 },
  float16: { kind: "float", bytes: 2, code: 19 },
  resource: { kind: "resource", bytes: 0, code: 20 },
  variant: { kind: "variant", bytes: 0, code: 21 },
  uint32: { kind: "unsigned", bytes: 4, code: 22 },
  uint64: { kind: "unsigned", bytes: 8, code: 23 },
} as const satisfies Record<string, DTypeFacts>;

/** The name of an element type. */
export type DType = keyof typeof DTYPES;

/** What a device buffer holds. A complex tensor is stored as interleaved real and imaginary parts. */
export type StorageType = Exclude<DType, "complex64" | "complex128" | "resource" | "variant">;

export const ALL_TYPES = Object.keys(DTYPES) as readonly DType[];

function ofKinds(...kinds: DTypeKind[]): readonly DType[] {
  return ALL_TYPES.filter((dtype) => kinds.includes(DTYPES[dtype].kind));
}

export const FLOAT_TYPES = ofKinds("float");
export const SINGLE_AND_HALF_TYPES: readonly DType[] = ["float16", "bfloat16", "float32"];
export const COMPLEX_TYPES = ofKinds("complex");
export const INEXACT_TYPES = ofKinds("float", "complex");
export const SIGNED_TYPES = ofKinds("signed");
export const INTEGER_TYPES = ofKinds("signed", "unsigned");
export const REAL_TYPES = ofKinds("float", "signed", "unsigned");
export const NUMBER_TYPES = ofKinds("float", "signed", "unsigned", "complex");
export const INDEX_TYPES: readonly DType[] = ["int32", "int64"];

export function isDType(name: unknown): name is DType {
  return typeof name === "string" && Object.hasOwn(DTYPES, name);
}

/** Whether tensors of `dtype` stand for an object, such as a variable or a list, and have no elements to read. */
export function isOpaque(dtype: DType): boolean {
  return dtype === "resource" || dtype === "variant";
}

export function isFloat(dtype: DType): boolean {
  return DTYPES[dtype].kind === "float";
}

export function isComplex(dtype: DType): boolean {
  return DTYPES[dtype].kind === "complex";
}

export function isInteger(dtype: DType): boolean {
  const { kind } = DTYPES[dtype];
  return kind === "signed" || kind === "unsigned";
}

export function isIntegerOrBool(dtype: DType): boolean {
  return isInteger(dtype) || dtype === "bool";
}

/** The dtype of one part of a complex number; any other dtype is its own. */
export function storageTypeOf(dtype: DType): StorageType {
  if (dtype === "complex64") return "float32";
  if (dtype === "complex128") return "float64";
  return dtype as StorageType;
}

/** How many stored values make one element. */
export function partCount(dtype: DType): 1 | 2 {
  return isComplex(dtype) ? 2 : 1;
}

/** The least and greatest values of an integer dtype. */
export function integerLimits(dtype: DType): [bigint, bigint] {
  const count = 1n << BigInt(8 * DTYPES[dtype].bytes);
  return DTYPES[dtype].kind === "signed" ? [-count / 2n, count / 2n - 1n] : [0n, count - 1n];
}
