// Loading and saving models. The code that does it, and protobuf, arrive with the first call.
import type { LoadedGraph } from "../formats/graph-def/loaded-graph.ts";
import type { GraphModel } from "../formats/graph-model/model.ts";
import type { LoadOptions, ModelSource } from "../formats/model-folder.ts";
import type { SavedModel, SavedModelOptions, SaveOptions, Signature } from "../formats/saved-model/index.ts";
import type { Uri } from "../io/index.ts";
import { importChunk, preload } from "../table/index.ts";

export type {
  GraphModel,
  LoadedGraph,
  LoadOptions,
  ModelSource,
  SavedModel,
  SavedModelOptions,
  SaveOptions,
  Signature,
};

/** A graph may hold any op, and its shapes are inferred as it is built. */
async function importWithOps<Module>(purpose: string, importModule: () => Promise<Module>): Promise<Module> {
  const [module] = await Promise.all([importChunk(purpose, importModule), preload()]);
  return module;
}

const savedModels = () => importWithOps("SavedModels", () => import("../formats/saved-model/index.ts"));

/**
 * Loads a SavedModel as Python wrote it, from TensorFlow 1 or 2, an Estimator or Keras.
 *
 * @example
 * const model = await tf.loadSavedModel("https://example.com/mobilenet/");
 * const { scores } = model.signatures.serving_default({ image });
 */
export async function loadSavedModel(source: ModelSource, options?: SavedModelOptions): Promise<SavedModel> {
  return (await savedModels()).loadSavedModel(source, options ?? {});
}

/**
 * Writes functions, with the variables that they use, as a SavedModel for Python and TensorFlow Serving.
 *
 * @example
 * await tf.saveSavedModel("linear", {
 *   signatures: { serving_default: { fn: ({ x }) => ({ y: x.matMul(w) }), inputs: { x: { shape: [-1, 4] } } } },
 * });
 */
export async function saveSavedModel(uri: Uri, options: SaveOptions): Promise<void> {
  return (await savedModels()).saveSavedModel(uri, options);
}

/**
 * Loads a binary GraphDef, such as a frozen `.pb`.
 *
 * @example
 * const graph = await tf.loadGraphDef("frozen.pb");
 * const [y] = await graph.run({ "x:0": x }, ["y:0"]);
 */
export async function loadGraphDef(source: ModelSource, options?: LoadOptions): Promise<LoadedGraph> {
  const chunk = await importWithOps("GraphDefs", () => import("../formats/graph-def/loaded-graph.ts"));
  return chunk.loadGraphDef(source, options ?? {});
}

/**
 * Loads a TensorFlow.js graph model from its `model.json`.
 *
 * @example
 * const model = await tf.loadGraphModel("https://example.com/mobilenet/model.json");
 * const scores = model.predict(tf.zeros([1, 224, 224, 3]));
 */
export async function loadGraphModel(source: ModelSource, options?: LoadOptions): Promise<GraphModel> {
  const chunk = await importWithOps("graph models", () => import("../formats/graph-model/loading.ts"));
  return chunk.loadGraphModel(source, options ?? {});
}
