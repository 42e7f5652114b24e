// Reads a model's expected.json. README.md describes the format.
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type * as tf from "eagerflow";

export type Text = string | { base64: string };

export interface RecordedTensor {
  dtype: tf.DType;
  shape: number[];
  values?: (number | Text)[];
  stride?: number;
  base64?: string;
  hash?: { seed: number; low: number; high: number };
}

export interface RecordedCall {
  signature?: string;
  inputs: Record<string, RecordedTensor>;
  outputs?: Record<string, RecordedTensor>;
  error?: tf.StatusCode;
}

export interface Recording {
  graphDef?: string;
  tolerance: number;
  calls: RecordedCall[];
}

export function recordingOf(folder: string): Recording {
  return JSON.parse(readFileSync(join(folder, "expected.json"), "utf8"));
}

export const isInexact = (dtype: string) => /float|complex/.test(dtype);
export const bytesOf = (text: Text) =>
  new Uint8Array(typeof text === "string" ? Buffer.from(text) : Buffer.from(text.base64, "base64"));

function hashed({ dtype, shape, hash }: RecordedTensor): number[] {
  const { seed, low, high } = hash as NonNullable<typeof hash>;
  return Array.from({ length: shape.reduce((a, b) => a * b, 1) }, (_, index) => {
    let bits = Math.imul(index + seed * 1000003, 0x9e3779b1);
    bits = Math.imul(bits ^ (bits >>> 15), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    const value = low + ((high - low) * (bits >>> 16)) / 65536;
    return isInexact(dtype) ? value : Math.floor(value);
  });
}

/** What `tf.tensor` is given for a recorded input. */
export function inputValuesOf(recorded: RecordedTensor) {
  const { dtype, values, base64 } = recorded;
  if (dtype === "string") return (values as Text[]).map(bytesOf);
  if (base64 !== undefined) {
    if (dtype !== "float32") throw new Error(`Bytes are recorded for float32, and not for ${dtype}`);
    return new Float32Array(bytesOf({ base64 }).buffer);
  }
  const numbers = (values ?? hashed(recorded)) as (number | string)[];
  return dtype.endsWith("int64") ? numbers.map(BigInt) : numbers;
}
