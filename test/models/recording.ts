// Reads a model's expected.json, and holds results against it. README.md describes the format.
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as tf from "eagerflow";
import { expect } from "vitest";

type Text = string | { base64: string };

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

export type Tensors = Record<string, tf.Tensor>;

export function recordingOf(folder: string): Recording {
  return JSON.parse(readFileSync(join(folder, "expected.json"), "utf8"));
}

const isInexact = (dtype: string) => /float|complex/.test(dtype);
const bytesOf = (text: Text) =>
  new Uint8Array(typeof text === "string" ? Buffer.from(text) : Buffer.from(text.base64, "base64"));

function hashed({ dtype, shape, hash }: RecordedTensor): number[] {
  const { seed, low, high } = hash as NonNullable<typeof hash>;
  return Array.from({ length: tf.util.sizeFromShape(shape) }, (_, index) => {
    let bits = Math.imul(index + seed * 1000003, 0x9e3779b1);
    bits = Math.imul(bits ^ (bits >>> 15), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    const value = low + ((high - low) * (bits >>> 16)) / 65536;
    return isInexact(dtype) ? value : Math.floor(value);
  });
}

function tensorOf(recorded: RecordedTensor): tf.Tensor {
  const { dtype, shape, values, base64 } = recorded;
  if (dtype === "string") return tf.tensor((values as Text[]).map(bytesOf), shape, dtype);
  if (base64 !== undefined) {
    expect(dtype).toBe("float32");
    return tf.tensor(new Float32Array(bytesOf({ base64 }).buffer), shape);
  }
  const numbers = (values ?? hashed(recorded)) as (number | string)[];
  return tf.tensor(dtype.endsWith("int64") ? numbers.map(BigInt) : numbers, shape, dtype);
}

export function inputsOf({ inputs }: Pick<RecordedCall, "inputs">): Tensors {
  return Object.fromEntries(Object.entries(inputs).map(([name, recorded]) => [name, tensorOf(recorded)]));
}

async function expectTensor(label: string, actual: tf.Tensor, recorded: RecordedTensor, tolerance: number) {
  const { dtype, shape, values = [], stride = 1 } = recorded;
  const all = Array.from<unknown>(await (dtype === "string" ? actual.bytes() : actual.data()));
  expect({ dtype: actual.dtype, shape: actual.shape }, label).toEqual({ dtype, shape });
  const found = all.filter((_, index) => index % stride === 0);
  if (dtype === "string") return expect(found, label).toEqual((values as Text[]).map(bytesOf));
  if (!isInexact(dtype)) return expect(found.map(String), label).toEqual(values.map(String));
  const expected = values as number[];
  const scale = Math.sqrt(expected.reduce((sum, value) => sum + value ** 2, 0) / expected.length) || 1;
  const errors = expected.map((value, index) => Math.abs((found[index] as number) - value) / (Math.abs(value) + scale));
  expect(all.every(Number.isFinite), label).toBe(true);
  expect(
    errors.reduce((a, b) => Math.max(a, b), 0),
    label,
  ).toBeLessThanOrEqual(tolerance);
}

export async function expectOutputs(actual: Tensors, outputs: RecordedCall["outputs"] = {}, tolerance = 1e-4) {
  expect(Object.keys(actual).sort()).toEqual(Object.keys(outputs).sort());
  for (const [name, recorded] of Object.entries(outputs)) await expectTensor(name, actual[name], recorded, tolerance);
}

/** Makes each recorded call in turn, and frees what it took and gave. */
export async function replay(
  { calls, tolerance }: Recording,
  invoke: (inputs: Tensors, call: RecordedCall) => Tensors | Promise<Tensors>,
): Promise<void> {
  for (const call of calls) {
    const inputs = inputsOf(call);
    let outputs: Tensors = {};
    const run = async () => {
      outputs = await invoke(inputs, call);
      if (call.error === undefined) await expectOutputs(outputs, call.outputs, tolerance);
      else for (const output of Object.values(outputs)) await output.data();
    };
    await (call.error === undefined ? run() : expect(run()).rejects.toMatchObject({ code: call.error }));
    tf.dispose([inputs, outputs]);
  }
}

export function replaySavedModel(recording: Recording, model: tf.SavedModel): Promise<void> {
  return replay(recording, (inputs, { signature }) => model.signatures[signature as string](inputs));
}
