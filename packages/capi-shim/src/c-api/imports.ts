// tensorflow/c/c_api.h: importing a GraphDef.
import { GraphDefSchema } from "@eagerflow/core/formats";
import { CONTROL, type ImportResults, importInto } from "@eagerflow/core/formats/editable";
import { ensure } from "@eagerflow/core/tensor";
import { type Out, readBool, readInteger, readString, type TF_Bool } from "../convention/arguments.ts";
import { deleter, plain, reporting } from "../convention/functions.ts";
import { live } from "../convention/misuse.ts";
import { writeItems, writeOne } from "../convention/results.ts";
import { readMessage, type TF_Buffer } from "../objects/buffer.ts";
import {
  liveGraph,
  liveOperation,
  readPort,
  type TF_Graph,
  TF_ImportGraphDefOptions,
  TF_ImportGraphDefResults,
  type TF_Operation,
  type TF_Output,
  toOutput,
} from "../objects/graph.ts";

type Options = TF_ImportGraphDefOptions;

/** Options with no prefix, no mappings and nothing to return. */
export const TF_NewImportGraphDefOptions = (): Options => new TF_ImportGraphDefOptions();
/** Deletes the options. */
export const TF_DeleteImportGraphDefOptions = deleter("TF_DeleteImportGraphDefOptions", TF_ImportGraphDefOptions);

function option<Args extends unknown[], Result>(
  name: string,
  use: (options: Options["options"], ...args: Args) => Result,
) {
  return plain(name, (opts: Options, ...args: Args) => use(live(TF_ImportGraphDefOptions, opts).options, ...args));
}

/** Goes before each imported name, with a slash. */
export const TF_ImportGraphDefOptionsSetPrefix = option(
  "TF_ImportGraphDefOptionsSetPrefix",
  (options, prefix: string) => {
    options.prefix = readString(prefix);
  },
);

/** For the nodes that name no device. */
export const TF_ImportGraphDefOptionsSetDefaultDevice = option(
  "TF_ImportGraphDefOptionsSetDefaultDevice",
  (options, device: string) => {
    options.defaultDevice = readString(device);
  },
);

/** Whether a name that the graph has already gets a number after it. Otherwise it is refused. */
export const TF_ImportGraphDefOptionsSetUniquifyNames = option(
  "TF_ImportGraphDefOptionsSetUniquifyNames",
  (options, uniquify_names: TF_Bool) => {
    options.uniquifiesNames = readBool(uniquify_names);
  },
);

/** Whether a prefix that the graph has already gets a number after it. */
export const TF_ImportGraphDefOptionsSetUniquifyPrefix = option(
  "TF_ImportGraphDefOptionsSetUniquifyPrefix",
  (options, uniquify_prefix: TF_Bool) => {
    options.uniquifiesPrefix = readBool(uniquify_prefix);
  },
);

/** Makes the imported nodes read `dst` in place of one of their own tensors. */
export const TF_ImportGraphDefOptionsAddInputMapping = option(
  "TF_ImportGraphDefOptionsAddInputMapping",
  (options, src_name: string, src_index: number, dst: TF_Output) => {
    options.inputMap.push([{ name: readString(src_name), index: readInteger(src_index) }, readPort(dst)]);
  },
);

/** Makes the imported nodes wait for `dst` in place of one of their own. */
export const TF_ImportGraphDefOptionsRemapControlDependency = option(
  "TF_ImportGraphDefOptionsRemapControlDependency",
  (options, src_name: string, dst: TF_Operation) => {
    options.inputMap.push([
      { name: readString(src_name), index: CONTROL },
      { oper: liveOperation(dst), index: CONTROL },
    ]);
  },
);

/** Makes every imported node wait for `oper`. */
export const TF_ImportGraphDefOptionsAddControlDependency = option(
  "TF_ImportGraphDefOptionsAddControlDependency",
  (options, oper: TF_Operation) => {
    options.controlDependencies.push(liveOperation(oper));
  },
);

/** Asks for a tensor, by its name in the `GraphDef`. One that is mapped gives what it is mapped to. */
export const TF_ImportGraphDefOptionsAddReturnOutput = option(
  "TF_ImportGraphDefOptionsAddReturnOutput",
  (options, oper_name: string, index: number) => {
    options.returnOutputs.push({ name: readString(oper_name), index: readInteger(index) });
  },
);

/** Asks for an operation, by its name in the `GraphDef`. */
export const TF_ImportGraphDefOptionsAddReturnOperation = option(
  "TF_ImportGraphDefOptionsAddReturnOperation",
  (options, oper_name: string) => {
    options.returnOperations.push(readString(oper_name));
  },
);

/** How many tensors have been asked for. */
export const TF_ImportGraphDefOptionsNumReturnOutputs = option(
  "TF_ImportGraphDefOptionsNumReturnOutputs",
  (options) => options.returnOutputs.length,
);
/** How many operations have been asked for. */
export const TF_ImportGraphDefOptionsNumReturnOperations = option(
  "TF_ImportGraphDefOptionsNumReturnOperations",
  (options) => options.returnOperations.length,
);

function performImport(graph: TF_Graph, definition: TF_Buffer, opts: Options): ImportResults {
  return importInto(
    liveGraph(graph),
    readMessage(definition, GraphDefSchema),
    live(TF_ImportGraphDefOptions, opts).options,
  );
}

/** Adds the nodes, which may come in any order, and the functions. A failure leaves nothing behind. */
export const TF_GraphImportGraphDef = reporting(
  "TF_GraphImportGraphDef",
  undefined,
  (graph: TF_Graph, graph_def: TF_Buffer, options: Options): void => {
    performImport(graph, graph_def, options);
  },
);

/** `TF_GraphImportGraphDef`, giving what the options ask for. */
export const TF_GraphImportGraphDefWithResults = reporting(
  "TF_GraphImportGraphDefWithResults",
  null,
  (graph: TF_Graph, graph_def: TF_Buffer, options: Options) =>
    new TF_ImportGraphDefResults(performImport(graph, graph_def, options)),
);

/** `TF_GraphImportGraphDef`, writing the tensors that the options ask for. */
export const TF_GraphImportGraphDefWithReturnOutputs = reporting(
  "TF_GraphImportGraphDefWithReturnOutputs",
  undefined,
  (
    graph: TF_Graph,
    graph_def: TF_Buffer,
    options: Options,
    return_outputs: Out<TF_Output | null> | null,
    num_return_outputs: number,
  ): void => {
    const { length } = live(TF_ImportGraphDefOptions, options).options.returnOutputs;
    ensure(
      readInteger(num_return_outputs) === length,
      () => `num_return_outputs is ${num_return_outputs}, but the options ask for ${length}`,
    );
    ensure(length === 0 || return_outputs !== null, () => "return_outputs is null");
    writeItems(return_outputs, length, performImport(graph, graph_def, options).outputs.map(toOutput));
  },
);

/** Deletes the results. Their operations belong to the graph. */
export const TF_DeleteImportGraphDefResults = deleter("TF_DeleteImportGraphDefResults", TF_ImportGraphDefResults);

function resultList<Item>(name: string, list: (results: ImportResults) => Item[]) {
  return plain(name, (results: TF_ImportGraphDefResults, count: Out<number>, items: Out<Item[] | null>): void => {
    const found = list(live(TF_ImportGraphDefResults, results).results);
    writeOne(count, found.length);
    writeOne(items, found);
  });
}

/** Sets element 0 of the last parameter to the tensors that were asked for. */
export const TF_ImportGraphDefResultsReturnOutputs = resultList(
  "TF_ImportGraphDefResultsReturnOutputs",
  ({ outputs }) => outputs.map(toOutput),
);
/** Sets element 0 of the last parameter to the operations that were asked for. */
export const TF_ImportGraphDefResultsReturnOperations = resultList(
  "TF_ImportGraphDefResultsReturnOperations",
  ({ operations }): TF_Operation[] => [...operations],
);

/** Gives the mapped tensors that the `GraphDef` does not have. */
export const TF_ImportGraphDefResultsMissingUnusedInputMappings = plain(
  "TF_ImportGraphDefResultsMissingUnusedInputMappings",
  (
    results: TF_ImportGraphDefResults,
    num_missing_unused_input_mappings: Out<number>,
    src_names: Out<string[] | null>,
    src_indexes: Out<number[] | null>,
  ): void => {
    const { missing } = live(TF_ImportGraphDefResults, results).results;
    writeOne(num_missing_unused_input_mappings, missing.length);
    writeOne(
      src_names,
      missing.map(({ name }) => name),
    );
    writeOne(
      src_indexes,
      missing.map(({ index }) => index),
    );
  },
);
