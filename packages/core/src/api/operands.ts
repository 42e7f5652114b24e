// What the friendly ops share: conversion of plain values, type promotion, and the freeing of intermediates.
import { cast, invoke, shapeOf } from "../ops/emit.ts";
import {
  createOperand,
  createTensor,
  currentDevice,
  dispose,
  executeOne,
  fromHost,
  inferDType,
  type Operand,
  Owner,
  scoped,
  Tensor,
  tensorsIn,
} from "../runtime/index.ts";
import type { Attrs, OpDefinition } from "../table/index.ts";
import {
  ALL_TYPES,
  areCompatible,
  DTYPES,
  type DType,
  ensure,
  formatShape,
  integerLimits,
  invalidArgument,
  isComplex,
  isDType,
  isFloat,
  isInteger,
  StatusError,
  storageTypeOf,
  toStatusError,
  UNKNOWN,
} from "../tensor/index.ts";

/** One axis or several. Without any, an op takes them all. */
export type Axes = number | readonly number[] | null;

/** Whole numbers such as a shape, given plainly or, where they are not known yet, as a tensor. */
export type Sizes = readonly number[] | Tensor;

function kindOf(value: unknown): string {
  return value instanceof Tensor ? "tensor" : Array.isArray(value) ? "array" : value === null ? "null" : typeof value;
}

/** A public op made of others: its intermediates are freed, and its errors carry its name. */
export function op<Arguments extends unknown[], Result>(
  name: string,
  body: (...given: Arguments) => Result,
): (...given: Arguments) => Result {
  return (...given) => {
    try {
      return scoped(() => body(...given));
    } catch (thrown) {
      // JavaScript's own wording would name one of our variables, and none of the caller's arguments.
      if (thrown instanceof TypeError) {
        const message = `${name}: an argument is missing or of the wrong kind among (${given.map(kindOf).join(", ")})`;
        throw new StatusError("INVALID_ARGUMENT", message, { cause: thrown });
      }
      const { code, message, cause } = toStatusError(thrown, "INVALID_ARGUMENT");
      throw new StatusError(code, message.startsWith(`${name}: `) ? message : `${name}: ${message}`, { cause });
    }
  };
}

/** `x` itself, or plain values as a tensor of the current scope. `dtype` applies only to plain values. */
export function toTensor(x: Operand, dtype?: DType): Tensor {
  return x instanceof Tensor ? x : createTensor(x, undefined, dtype ?? inferDType(x), Owner.scope);
}

/** `toTensor` for indices, which as plain values must be whole and fit `dtype`. */
export function toIndices(indices: Operand, dtype: DType = "int32"): Tensor {
  return indices instanceof Tensor ? indices : createOperand(indices, dtype, Owner.scope);
}

export function toTensors(list: readonly Operand[]): Tensor[] {
  ensure(Array.isArray(list) && list.length > 0, () => "expected an array of one or more tensors");
  return list.map((item) => toTensor(item));
}

/** `x` with integers and booleans as float32. */
export function toFloat(x: Operand): Tensor {
  const given = toTensor(x);
  ensure(given.dtype !== "string", () => "expected numbers, but was given strings");
  return isInteger(given.dtype) || given.dtype === "bool" ? cast(given, "float32") : given;
}

/** `x`, checked to have one of `ranks` if its rank is known. */
export function ofRank(x: Operand, name: string, ...ranks: number[]): Tensor {
  const given = toTensor(x);
  const shape = given.partialShape;
  ensure(
    shape === null || ranks.includes(shape.length),
    () => `${name} has shape ${formatShape(shape)}, but must have rank ${ranks.join(" or ")}`,
  );
  return given;
}

/** The size of one dimension, as a vector of one. */
export function sizeVectorOf(x: Tensor, axis: number): Tensor {
  const size = x.partialShape?.at(axis) ?? UNKNOWN;
  if (size !== UNKNOWN) return toTensor([size], "int32");
  const range = { begin: [axis], end: [axis + 1], strides: [1], end_mask: Number(axis === -1) };
  return invoke("StridedSlice", { input: shapeOf(x), ...range });
}

/** The size of the last dimension, as a vector of one. */
export function lastSizeOf(x: Tensor): Tensor {
  return sizeVectorOf(x, -1);
}

/** The size of one dimension, which must be known, although the others need not be. A scalar counts as 1. */
export function knownSizeOf(x: Tensor, axis: number): number {
  const size = x.partialShape?.at(axis) ?? UNKNOWN;
  return size === UNKNOWN ? (x.shape.at(axis) ?? 1) : size;
}

export function ensureSameShape(a: Tensor, b: Tensor, names: string): void {
  ensure(
    areCompatible(a.partialShape, b.partialShape),
    () =>
      `${names} must have the same shape, but have ${formatShape(a.partialShape)} and ${formatShape(b.partialShape)}`,
  );
}

/** The entry of `choices` that the argument `name` asks for. */
export function choose<Choice>(choices: Readonly<Record<string, Choice>>, given: unknown, name: string): Choice {
  ensure(
    Object.hasOwn(choices, given as string),
    () => `${name} is ${given}, but must be one of ${Object.keys(choices).join(", ")}`,
  );
  return choices[given as string];
}

const KIND_ORDER: Readonly<Record<string, number>> = { bool: 0, unsigned: 1, signed: 1, float: 2, complex: 3 };

/** The dtype in which values of `a` and `b` are combined: bool, integer, float and complex in turn, then the wider. */
export function upcastType(a: DType, b: DType): DType {
  if (a === b) return a;
  ensure(isDType(a) && isDType(b), () => `${a} and ${b} must both be dtypes`);
  const order = KIND_ORDER[DTYPES[a].kind] - KIND_ORDER[DTYPES[b].kind];
  const [low, high] = (order || DTYPES[a].bytes - DTYPES[b].bytes) < 0 ? [a, b] : [b, a];
  if (low === "float64" && isComplex(high)) return "complex128";
  const losesSign = DTYPES[low].kind === "signed" && DTYPES[high].kind === "unsigned";
  const isAmbiguous = Number.isNaN(order) || losesSign || (order === 0 && DTYPES[a].bytes === DTYPES[b].bytes);
  ensure(!isAmbiguous, () => `${a} and ${b} have no common dtype; cast one of them`);
  return high;
}

/**
 * Plain numbers are float32, as in TensorFlow.js. Beside a tensor of a dtype that it lacks they take that dtype, so
 * that `x.add(1)` neither rounds nor widens.
 */
function dtypeBeside(values: Operand, other: Operand): DType | undefined {
  if (!(other instanceof Tensor) || ArrayBuffer.isView(values) || inferDType(values) !== "float32") return undefined;
  const { dtype } = other;
  if (isFloat(dtype)) return dtype;
  if (isComplex(dtype)) return storageTypeOf(dtype);
  if (!isInteger(dtype) || dtype === "int32") return undefined;
  const [least, greatest] = integerLimits(dtype);
  const fits = (value: unknown) =>
    Number.isInteger(value) && (value as number) >= least && (value as number) <= greatest;
  return [values].flat(Number.POSITIVE_INFINITY as 1).every(fits) ? dtype : undefined;
}

/** `a` and `b` in their common dtype. */
export function promote(a: Operand, b: Operand): [Tensor, Tensor] {
  const left = a instanceof Tensor ? a : toTensor(a, dtypeBeside(a, b));
  const right = b instanceof Tensor ? b : toTensor(b, dtypeBeside(b, a));
  const dtype = upcastType(left.dtype, right.dtype);
  return [cast(left, dtype), cast(right, dtype)];
}

/** The dtypes that an op takes as they are. */
export function acceptedBy(definition: OpDefinition): ReadonlySet<string> {
  const [{ dtype, typeAttr }] = definition.inputs;
  return new Set(dtype ? [dtype] : (definition.attrs[typeAttr as string].allowed ?? ALL_TYPES));
}

/** `x`, with booleans or integers that are not `accepted` widened to int32 or else float32. */
export function widen(x: Tensor, accepted: ReadonlySet<string>): Tensor {
  if (accepted.has(x.dtype) || !accepted.has("float32")) return x;
  return DTYPES[x.dtype].bytes < 4 && !isFloat(x.dtype) && x.dtype !== "string" && accepted.has("int32")
    ? cast(x, "int32")
    : toFloat(x);
}

/** Runs an op on `x` and a list of whole numbers, or one, without the cost of a scope or of keywords. */
export function executeWithSizes(definition: OpDefinition, x: Operand, sizes: number | Sizes, attrs?: Attrs): Tensor {
  if (!(x instanceof Tensor)) return scoped(() => executeWithSizes(definition, toTensor(x), sizes, attrs));
  if (sizes instanceof Tensor) return executeOne(definition, [x, sizes], attrs);
  const isList = typeof sizes === "object" && sizes !== null;
  const data = new Int32Array(isList ? sizes.length : 1);
  for (let position = 0; position < data.length; position++) {
    const size = isList ? sizes[position] : sizes;
    data[position] = size;
    if (data[position] !== size)
      throw invalidArgument(
        `${definition.name}: ${definition.inputs[1].name} is [${sizes}], but must be whole numbers that fit int32`,
      );
  }
  const constant = fromHost(
    { dtype: "int32", shape: isList ? [data.length] : [], data },
    currentDevice(),
    false,
    Owner.internal,
  );
  try {
    return executeOne(definition, [x, constant], attrs);
  } finally {
    constant.dispose();
  }
}

/** An op that resolves once the shapes of its results, which depend on values, are known. */
export function awaited<Arguments extends unknown[], Result>(
  body: (...given: Arguments) => Result,
): (...given: Arguments) => Promise<Result> {
  return async (...given) => {
    const result = body(...given);
    try {
      await Promise.all([...tensorsIn(result)].map((tensor) => tensor.ready()));
      return result;
    } catch (error) {
      dispose(result);
      throw error;
    }
  };
}

/** Indices as int64, which TensorFlow's sparse ops take. */
export function toInt64(indices: Operand): Tensor {
  const given = toIndices(indices, "int64");
  ensure(isInteger(given.dtype), () => `indices are ${given.dtype}, but must be integers`);
  return cast(given, "int64");
}

/** Indices as int32, which TensorFlow.js gives. */
export function toInt32(indices: Tensor): Tensor {
  return cast(indices, "int32");
}
