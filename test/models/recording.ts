// Holds a model's results against its expected.json.
import * as tf from "eagerflow";
import { expect } from "vitest";
import {
  bytesOf,
  inputValuesOf,
  isInexact,
  type RecordedCall,
  type RecordedTensor,
  type Recording,
  type Text,
} from "./expected-file.ts";

export { type RecordedCall, type Recording, recordingOf } from "./expected-file.ts";

export type Tensors = Record<string, tf.Tensor>;

const tensorOf = (recorded: RecordedTensor) => tf.tensor(inputValuesOf(recorded), recorded.shape, recorded.dtype);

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
