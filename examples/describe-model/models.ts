// The three kinds of model, behind one interface.
import * as tf from "eagerflow";

export type Spec = Required<tf.TensorSpec>;
type Tensors = Record<string, tf.Tensor>;

/** One way to call a model. */
export interface Entry {
  readonly inputs: Readonly<Record<string, Spec>>;
  /** Only a SavedModel says what its outputs are before it runs. */
  readonly outputs: Readonly<Record<string, Spec | undefined>>;
  readonly ops: tf.Signature["ops"];
  call(inputs: Tensors): Tensors | Promise<Tensors>;
}

export interface Model {
  readonly kind: string;
  readonly entries: ReadonlyMap<string, Entry>;
  readonly variables: readonly tf.Variable[];
}

function graphLike(
  kind: string,
  { inputs, ops }: Pick<Entry, "inputs" | "ops">,
  names: string[],
  run: (inputs: Tensors) => Promise<tf.Tensor | tf.Tensor[]>,
): Model {
  const outputs = Object.fromEntries(names.map((name) => [name, undefined]));
  const call = async (given: Tensors) =>
    Object.fromEntries([await run(given)].flat().map((result, position) => [names[position], result]));
  return { kind, entries: new Map([["default", { inputs, outputs, ops, call }]]), variables: [] };
}

export async function openModel(uri: string): Promise<Model> {
  if (/\.json($|\?)/.test(uri)) {
    const model = await tf.loadGraphModel(uri);
    const specs = model.inputs.map(({ name, dtype = "float32", shape = null }) => [name, { dtype, shape }]);
    const described = { inputs: Object.fromEntries(specs), ops: model.ops };
    return graphLike("TensorFlow.js graph model", described, model.outputNodes, (given) => model.executeAsync(given));
  }
  if (/(?<!saved_model)\.pb($|\?)/.test(uri)) {
    const graph = await tf.loadGraphDef(uri);
    return graphLike("GraphDef", graph, graph.outputs, (given) => graph.run(given, graph.outputs));
  }
  const { signatures, variables, tags } = await tf.loadSavedModel(uri);
  const entries = Object.entries(signatures).map(([name, call]): [string, Entry] => {
    return [name, { inputs: call.inputs, outputs: call.outputs, ops: call.ops, call }];
  });
  return { kind: `SavedModel tagged ${tags.join(", ")}`, entries: new Map(entries), variables };
}
