// The weights of a TensorFlow.js model: groups of files, each group one run of tensors.
import {
  bytesToByteString,
  DTYPES,
  type DType,
  decodeNumbers,
  encodeElements,
  ensure,
  type HostTensor,
  isDType,
  isFloat,
  isOpaque,
  MAX_RANK,
  partCount,
  type Shape,
  StatusError,
  sizeOf,
} from "../../tensor/index.ts";
import { dataFromContent } from "../protobuf/tensors.ts";

export interface WeightEntry {
  readonly name: string;
  readonly shape: Shape;
  readonly dtype: DType;
  /** Unless stored as float16, a value is `stored * scale + min`. */
  readonly quantization?: { readonly dtype: DType; readonly scale?: number; readonly min?: number };
}

export interface WeightGroup {
  readonly paths: readonly string[];
  readonly weights: readonly WeightEntry[];
}

const STRING_LENGTH_BYTES = 4;

function checkEntry({ name, shape, dtype, quantization }: WeightEntry): void {
  const hasShape =
    Array.isArray(shape) && shape.length <= MAX_RANK && shape.every((size) => Number.isSafeInteger(size) && size >= 0);
  ensure(hasShape && isDType(dtype) && !isOpaque(dtype), () => `The weight ${name} has no valid shape and dtype`);
  if (!quantization) return;
  ensure(
    dtype !== "string" && partCount(dtype) === 1,
    () => `The weight ${name} is ${dtype}, which cannot be quantized`,
  );
  if (quantization.dtype === "float16") return;
  const { dtype: stored, scale, min } = quantization;
  const isAffine = (stored === "uint8" || stored === "uint16") && typeof scale === "number" && typeof min === "number";
  ensure(isAffine, () => `The weight ${name} has an unknown quantization: ${JSON.stringify(quantization)}`);
}

/** The bytes of a group, not counting those of its strings, which the manifest does not give. */
export function sizeOfGroup({ weights }: WeightGroup): number {
  weights.forEach(checkEntry);
  const bytesOfEach = ({ dtype, quantization }: WeightEntry) =>
    dtype === "string" ? STRING_LENGTH_BYTES : DTYPES[quantization ? quantization.dtype : dtype].bytes;
  return weights.reduce((sum, entry) => sum + sizeOf(entry.shape) * bytesOfEach(entry), 0);
}

function dequantized(stored: HostTensor, { dtype, quantization }: WeightEntry): HostTensor {
  if (!quantization) return stored;
  const { scale = 1, min = 0 } = quantization.dtype === "float16" ? {} : quantization;
  const numbers = decodeNumbers(stored);
  const values = new Float64Array(numbers.length);
  const rounds = !isFloat(dtype);
  for (let index = 0; index < values.length; index++) {
    const value = numbers[index] * scale + min;
    values[index] = rounds ? Math.round(value) : value;
  }
  return { dtype, shape: stored.shape, data: encodeElements(dtype, values) };
}

/** The tensors of a group, by name. It uses up `files`, the contents of its paths. */
export function decodeGroup({ paths, weights }: WeightGroup, files: Uint8Array[]): Map<string, HostTensor> {
  const misfit = (problem: string) =>
    new StatusError(
      "DATA_LOSS",
      `The weight files ${paths.join(", ")} ${problem}; they are damaged, or not this model's`,
    );
  let left = files.reduce((sum, { length }) => sum + length, 0);
  const take = (length: number, name: string) => {
    if (length > left) throw misfit(`end before the weight ${name} does`);
    left -= length;
    const bytes = new Uint8Array(length);
    for (let filled = 0; filled < length; ) {
      const piece = files[0].subarray(0, length - filled);
      bytes.set(piece, filled);
      filled += piece.length;
      if (piece.length === files[0].length) files.shift();
      else files[0] = files[0].subarray(piece.length);
    }
    return bytes;
  };
  const takeString = (name: string) =>
    bytesToByteString(take(new DataView(take(STRING_LENGTH_BYTES, name).buffer).getUint32(0, true), name));
  const tensors = new Map<string, HostTensor>();
  for (const entry of weights) {
    const { name, shape, quantization } = entry;
    const dtype = quantization ? quantization.dtype : entry.dtype;
    const size = sizeOf(shape);
    const data =
      dtype === "string"
        ? Array.from({ length: Math.min(size, left + 1) }, () => takeString(name))
        : dataFromContent(dtype, size, take(size * DTYPES[dtype].bytes, name));
    tensors.set(name, dequantized({ dtype, shape, data }, entry));
  }
  if (left > 0) throw misfit(`have ${left} bytes more than their weights`);
  return tensors;
}
