// Reads the recorded cases. README.md describes their format.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ARRAY_TYPES = {
  // Holds every float16 exactly, on hosts that have no Float16Array.
  float16: Float32Array,
  bfloat16: Float32Array,
  float32: Float32Array,
  float64: Float64Array,
  complex64: Float32Array,
  complex128: Float64Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  bool: Uint8Array,
};

type NumericType = keyof typeof ARRAY_TYPES;
/** A string stands for a number that JSON cannot hold. */
type Element = number | boolean | string;

export interface RecordedNumbers {
  dtype: NumericType;
  shape: number[];
  data?: Element[];
  hash?: [seed: number, low: number, count: number, divisor: number];
  samples?: Element[];
  l1?: number;
  tol?: [relative: number, absolute: number];
}

export interface RecordedStrings {
  dtype: "string";
  shape: number[];
  data: (string | number[])[];
}

export type RecordedTensor = RecordedNumbers | RecordedStrings;

/** A `null` is unspecified. */
export type RecordedOutput = RecordedTensor | null | RecordedOutput[];

export interface RecordedGradient {
  upstream: (RecordedTensor | null)[];
  expected: Record<string, RecordedTensor | null>;
}

export interface Case {
  id: string;
  op: string;
  tier: "core" | "wide";
  kwargs: Record<string, unknown>;
  outputs?: RecordedOutput[];
  error?: string;
  grad?: RecordedGradient;
  grad2?: RecordedGradient;
  gpu?: "may-differ";
}

export interface Selection {
  /** The recorder's output, or its `cases` folder. */
  cases?: string;
  family?: string;
  tier?: string;
  op?: string;
}

/** The selected cases, by family. */
export function readCases(selection: Selection = {}): Map<string, Case[]> {
  const { cases = fileURLToPath(new URL(".", import.meta.url)), family, tier, op } = selection;
  const folder = existsSync(join(cases, "cases")) ? join(cases, "cases") : cases;
  const families = new Map<string, Case[]>();
  for (const file of readdirSync(folder).sort()) {
    const name = basename(file, ".jsonl");
    if (name === file || (family && name !== family)) continue;
    const lines = readFileSync(join(folder, file), "utf8").split("\n").filter(Boolean);
    const all: Case[] = lines.map((line) => JSON.parse(line));
    const selected = all.filter((testCase) => (!tier || testCase.tier === tier) && (!op || testCase.op === op));
    if (selected.length > 0) families.set(name, selected);
  }
  return families;
}

export function isRecordedTensor(value: unknown): value is RecordedTensor {
  return typeof value === "object" && value !== null && "dtype" in value;
}

/** The hash that makes large inputs and picks the samples of large outputs. */
export function mix(index: number, seed: number): number {
  let hash = (index + Math.imul(seed, 0x9e3779b9)) >>> 0;
  hash = Math.imul(hash ^ (hash >>> 16), 0x45d9f3b);
  hash = Math.imul(hash ^ (hash >>> 16), 0x45d9f3b);
  return (hash ^ (hash >>> 16)) >>> 0;
}

export function valueCount({ dtype, shape }: RecordedTensor): number {
  return shape.reduce((a, b) => a * b, dtype.startsWith("complex") ? 2 : 1);
}

export function toBytes(text: string | number[]): Uint8Array {
  return typeof text === "string" ? new TextEncoder().encode(text) : Uint8Array.from(text);
}

export function decodeNumbers(dtype: NumericType, elements: Element[]) {
  if (dtype === "int64" || dtype === "uint64") return new ARRAY_TYPES[dtype](elements.map(BigInt));
  return new ARRAY_TYPES[dtype](elements.map(Number));
}

/** What `tf.tensor` is given for a recorded input. */
export function inputValues(recorded: RecordedTensor) {
  if (recorded.dtype === "string") {
    const { data } = recorded;
    return data.every((text) => typeof text === "string") ? data : data.map(toBytes);
  }
  const [seed, low, count, divisor] = recorded.hash ?? [0, 0, 1, 1];
  const hashed = (_: unknown, i: number) => (low + (mix(i, seed) % count)) / divisor;
  const values = decodeNumbers(recorded.dtype, recorded.data ?? Array.from({ length: valueCount(recorded) }, hashed));
  return recorded.dtype === "float16" ? Array.from(values as Float32Array) : values;
}
