import { describeUri, hasCode, joinPath, nameOf, parentOf, settledDirectory, statIfPresent } from "../../io/index.ts";
import { invalidArgument, type StatusError } from "../../tensor/index.ts";
import { identify, namesIn, noModel } from "../model-folder.ts";
import { MODEL_FILE } from "./meta-graph.ts";

/** Files that say that a folder holds another kind of model. */
const OTHER_MODELS = /\.(keras|h5|hdf5|tflite|pb|pbtxt)$|^model\.json$/;
/** These lie beside a SavedModel's main file, and are no models themselves. */
const COMPANIONS = /^(fingerprint|keras_metadata)\.pb$/;

async function modelFileIn(folder: string, signal: AbortSignal | undefined): Promise<string | undefined> {
  const file = joinPath(await settledDirectory(folder), MODEL_FILE);
  return (await statIfPresent(file, { signal }))?.isDirectory === false ? file : undefined;
}

async function notAFolder(file: string, signal: AbortSignal | undefined): Promise<StatusError> {
  const remedy = `name the folder that holds ${MODEL_FILE}; or, for a frozen graph, use tf.loadGraphDef`;
  return (await identify(file, signal)) ?? invalidArgument(`${describeUri(file)} is not a SavedModel: ${remedy}`);
}

/** Takes the model's folder, its main file, or a folder of numbered versions, of which the latest is meant. */
export async function locateSavedModel(uri: string, signal: AbortSignal | undefined): Promise<string> {
  const folder = nameOf(uri) === MODEL_FILE ? parentOf(uri) : joinPath(uri);
  const direct = await modelFileIn(folder, signal);
  if (direct !== undefined) return direct;
  const names = await namesIn(folder);
  // A server lists nothing, so only the usual first version can be tried.
  const versions = (names ?? ["1"]).filter((name) => /^\d+$/.test(name)).sort((a, b) => Number(b) - Number(a));
  for (const version of versions) {
    const found = await modelFileIn(joinPath(folder, version), signal);
    if (found !== undefined) return found;
  }
  const other = names?.find((name) => OTHER_MODELS.test(name) && !COMPANIONS.test(name));
  if (other !== undefined) throw await notAFolder(joinPath(folder, other), signal);
  const found = await statIfPresent(folder, { signal }).catch((error) => {
    // A server may refuse to speak of its folders.
    if (!hasCode(error, "PERMISSION_DENIED")) throw error;
  });
  throw found?.isDirectory === false ? await notAFolder(folder, signal) : noModel(folder, MODEL_FILE, names);
}
