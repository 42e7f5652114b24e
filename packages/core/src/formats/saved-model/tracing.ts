// JavaScript functions become a SavedModel.
import { type TensorSpec, trace, typeOfSpec } from "../../graph/index.ts";
import { Session } from "../../graph/session/index.ts";
import { type Uri, unrestricted } from "../../io/index.ts";
import { Tensor } from "../../runtime/index.ts";
import { ensure } from "../../tensor/index.ts";
import { isNamed } from "../signatures.ts";
import { ModelBuilder, type TracedSignature } from "./builder.ts";
import { writeSavedModel } from "./writing.ts";

export interface SignatureSource {
  /** Takes and gives tensors by name. */
  fn(inputs: Record<string, Tensor>): Record<string, Tensor>;
  readonly inputs: Readonly<Record<string, TensorSpec>>;
}

/** What `saveSavedModel` writes. */
export interface SaveOptions {
  /** TensorFlow Serving calls the one named `serving_default`, unless it is told another. */
  readonly signatures: Readonly<Record<string, SignatureSource>>;
  /** By default `["serve"]`. */
  readonly tags?: readonly string[];
}

/** Inputs and outputs are in the order of their names, as Python flattens a dictionary. */
function traceSignature(name: string, source: SignatureSource): TracedSignature {
  ensure(typeof source?.fn === "function" && isNamed(source.inputs), () => {
    return `Signature ${name} must be { fn, inputs: { name: { shape, dtype } } }`;
  });
  const inputNames = Object.keys(source.inputs).sort();
  const specifications = inputNames.map((key) => ({ type: typeOfSpec(source.inputs[key] ?? {}) }));
  let outputNames: string[] = [];
  const closure = trace(`signature_${name}`, specifications, (...symbols) => {
    const results = source.fn(Object.fromEntries(inputNames.map((key, position) => [key, symbols[position]])));
    outputNames = isNamed(results) ? Object.keys(results).sort() : [];
    const outputs = outputNames.map((key) => results[key]);
    const areTensors = outputs.length > 0 && outputs.every((output) => output instanceof Tensor);
    ensure(areTensors, () => `The fn of signature ${name} must return tensors by name, as in { scores }`);
    return outputs;
  });
  return { ...closure, name, inputNames, outputNames };
}

export async function saveSavedModel(uri: Uri, options: SaveOptions): Promise<void> {
  const { signatures, tags = ["serve"] } = options ?? {};
  ensure(isNamed(signatures) && Object.keys(signatures).length > 0 && Array.isArray(tags), () => {
    return "saveSavedModel takes { signatures: { serving_default: { fn, inputs } } }, and perhaps a list of tags";
  });
  const traced: TracedSignature[] = [];
  const builder = new ModelBuilder();
  const session = new Session(builder.graph);
  try {
    for (const [name, source] of Object.entries(signatures)) traced.push(traceSignature(name, source));
    for (const signature of traced) await builder.addSignature(signature);
    const metaGraph = builder.finish(tags);
    for (const { node, handle } of builder.variables) session.bind(node, handle);
    await writeSavedModel(uri, { metaGraph, session, assets: [], sandbox: unrestricted() });
  } finally {
    session.dispose();
    for (const { definition, captures } of traced) {
      definition.graph.dispose();
      for (const captured of captures) captured.dispose();
    }
  }
}
