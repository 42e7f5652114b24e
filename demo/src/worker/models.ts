// Loads one SavedModel, and runs it. The page starts a new worker for each model.
import * as tf from "eagerflow";
import type { Spec } from "../../../examples/describe-model/models.ts";
import { guessShape, madeUp, showSpec, showValues } from "../../../examples/describe-model/values.ts";
import { replaceLostDevice } from "./device.ts";

const GUESSED_SIZE = 32;
const SHOWN_VALUES = 12;

export interface SignatureReport {
  name: string;
  inputs: { name: string; type: string; shape: string }[];
  outputs: { name: string; type: string }[];
  opCount: number;
  missingOps: readonly string[];
}

/** The text of an input's two fields. */
export interface Feed {
  name: string;
  shape: string;
  values: string;
}

let model: tf.SavedModel;

export async function loadModel(source: string | Map<string, Blob>) {
  model = await tf.loadSavedModel(typeof source === "string" ? source : (await tf.io.mount(source)).uri);
  const signatures = Object.entries(model.signatures).map(
    ([name, { inputs, outputs, ops }]): SignatureReport => ({
      name,
      inputs: Object.entries(inputs).map(([key, spec]) => {
        return { name: key, type: showSpec(spec), shape: guessShape(spec, GUESSED_SIZE).join(", ") };
      }),
      outputs: Object.entries(outputs).map(([key, spec]) => ({ name: key, type: showSpec(spec) })),
      opCount: Object.values(ops.counts).reduce((a, b) => a + b, 0),
      missingOps: ops.missing,
    }),
  );
  return { signatures, weightCount: model.variables.reduce((sum, { size }) => sum + size, 0) };
}

function toTensor({ name, shape, values }: Feed, { dtype }: Spec): tf.Tensor {
  if (values.trim() !== "") {
    try {
      return tf.tensor(JSON.parse(values), undefined, dtype);
    } catch (error) {
      const reason = error instanceof SyntaxError ? "write them as JSON, such as [[1, 2]]" : (error as Error).message;
      throw new Error(`The values of ${name} cannot be read: ${reason}`);
    }
  }
  const sizes = shape.match(/[^\s,x×[\]]+/g) ?? [];
  if (sizes.every((size) => /^\d+$/.test(size))) return madeUp(dtype, sizes.map(Number));
  throw new Error(`The shape of ${name} must be whole numbers, such as 1, 224, 224, 3`);
}

export async function runModel(signatureName: string, feeds: Feed[]) {
  await replaceLostDevice();
  const signature = model.signatures[signatureName];
  const start = performance.now();
  const results = tf.tidy(() =>
    signature(Object.fromEntries(feeds.map((feed) => [feed.name, toTensor(feed, signature.inputs[feed.name])]))),
  );
  try {
    const outputs = Object.entries(results).map(async ([name, tensor]) => {
      const values = await showValues(tensor, SHOWN_VALUES);
      return { name, type: showSpec(tensor), values };
    });
    return { outputs: await Promise.all(outputs), milliseconds: performance.now() - start };
  } finally {
    tf.dispose(results);
  }
}
