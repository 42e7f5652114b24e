import {
  DTYPES,
  type DType,
  formatShape,
  type HostData,
  type HostTensor,
  hostTensor,
  type Shape,
  StatusError,
  sizeOf,
} from "../../tensor/index.ts";

const MAX_BYTES = 2 ** 31;
/** What an engine spends on an element of an array of strings, with room for the array to be copied. */
const BYTES_PER_STRING = 32;

export function memoryPerElement(dtype: DType): number {
  return DTYPES[dtype].bytes || BYTES_PER_STRING;
}

/** For sizes that the data declares: a few damaged bytes must not exhaust the memory. */
export function ensureAffordable(dtype: DType, shape: Shape): void {
  if (sizeOf(shape) * memoryPerElement(dtype) < MAX_BYTES) return;
  throw new StatusError("RESOURCE_EXHAUSTED", `a ${dtype} result of shape ${formatShape(shape)} is too large`);
}

/** Zeros, or empty strings. */
export function allocate<Data extends HostData = HostData>(dtype: DType, shape: Shape): HostTensor<Data> {
  ensureAffordable(dtype, shape);
  return hostTensor(dtype, shape) as HostTensor<Data>;
}
