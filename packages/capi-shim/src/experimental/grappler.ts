// tensorflow/c/experimental/grappler/grappler.h
import { inferProperties, type NodeProperties, type OptimizerItem } from "@eagerflow/core/extend";
import {
  type FunctionDef,
  findOpDef,
  GraphDefSchema,
  OpDefSchema,
  TensorPropertiesSchema,
} from "@eagerflow/core/formats";
import {
  type CArray,
  checkArray,
  type Out,
  readArray,
  readBool,
  readSize,
  readString,
  type TF_Bool,
} from "../convention/arguments.ts";
import { deleter, plain, reporting } from "../convention/functions.ts";
import { live, Opaque } from "../convention/misuse.ts";
import { type StringListTarget, utf8, writeStrings } from "../convention/results.ts";
import { readMessage, type TF_Buffer, writeMessage } from "../objects/buffer.ts";
import { TF_GrapplerItem } from "./optimizer-plugin.ts";

type List = "preserved" | "fetches";

function listSizer(name: string, list: List) {
  return reporting(
    name,
    undefined,
    (item: TF_GrapplerItem, num_values: Out<number>, storage_size: Out<number>): void => {
      const names = live(TF_GrapplerItem, item).item[list];
      checkArray(num_values)[0] = names.length;
      checkArray(storage_size)[0] = utf8(names.join("")).length;
    },
  );
}

function listGetter(name: string, list: List) {
  return reporting(
    name,
    undefined,
    (
      item: TF_GrapplerItem,
      values: StringListTarget[0],
      lengths: Out<number>,
      num_values: number,
      storage: Uint8Array | null,
      storage_size: number,
    ): void => writeStrings(live(TF_GrapplerItem, item).item[list], values, lengths, num_values, storage, storage_size),
  );
}

/** How many nodes must keep their names, and the bytes that those take. */
export const TF_GetNodesToPreserveListSize = listSizer("TF_GetNodesToPreserveListSize", "preserved");

/** The names of the nodes that are fed, fetched or run for their effects. */
export const TF_GetNodesToPreserveList = listGetter("TF_GetNodesToPreserveList", "preserved");

/** How many fetches there are, and the bytes that their names take. */
export const TF_GetFetchNodesListSize = listSizer("TF_GetFetchNodesListSize", "fetches");

/** The names of the tensors that are fetched, and of the nodes that are run for their effects. */
export const TF_GetFetchNodesList = listGetter("TF_GetFetchNodesList", "fetches");

/** The dtypes and shapes in a graph. It knows none until `TF_InferStatically`. */
class TF_GraphProperties extends Opaque {
  static readonly kind = "TF_GraphProperties";
  readonly kind = TF_GraphProperties.kind;
  /** @internal */
  readonly item: OptimizerItem;
  /** @internal */
  nodes = new Map<string, NodeProperties>();

  /** @internal */
  constructor(item: OptimizerItem) {
    super();
    this.item = item;
  }
}

/** The functions of a GraphDef. */
class TF_FunctionLibraryDefinition extends Opaque {
  static readonly kind = "TF_FunctionLibraryDefinition";
  readonly kind = TF_FunctionLibraryDefinition.kind;
  /** @internal */
  readonly functions: readonly FunctionDef[];

  /** @internal */
  constructor(functions: readonly FunctionDef[]) {
    super();
    this.functions = functions;
  }
}

export type { TF_FunctionLibraryDefinition, TF_GraphProperties };

/** For the graph that is being optimised. */
export const TF_NewGraphProperties = plain(
  "TF_NewGraphProperties",
  (item: TF_GrapplerItem) => new TF_GraphProperties(live(TF_GrapplerItem, item).item),
);

/** Ignores null. */
export const TF_DeleteGraphProperties = deleter("TF_DeleteGraphProperties", TF_GraphProperties);

/** Infers every shape. Unless `assume_valid_feeds`, what is fed may have any. The values that it gives are constants'. */
export const TF_InferStatically = reporting(
  "TF_InferStatically",
  undefined,
  (
    graph_properties: TF_GraphProperties,
    assume_valid_feeds: TF_Bool,
    _aggressive_shape_inference: TF_Bool,
    include_input_tensor_values: TF_Bool,
    include_output_tensor_values: TF_Bool,
  ): void => {
    live(TF_GraphProperties, graph_properties).nodes = inferProperties(graph_properties.item, {
      trustsFeeds: readBool(assume_valid_feeds),
      givesInputValues: readBool(include_input_tensor_values),
      givesOutputValues: readBool(include_output_tensor_values),
    });
  },
);

function propertiesOf(properties: TF_GraphProperties, node: string, side: keyof NodeProperties) {
  return live(TF_GraphProperties, properties).nodes.get(readString(node))?.[side] ?? [];
}

function propertiesSizer(functionName: string, side: keyof NodeProperties) {
  return reporting(
    functionName,
    undefined,
    (graph_properties: TF_GraphProperties, name: string, num_values: Out<number>): void => {
      checkArray(num_values)[0] = propertiesOf(graph_properties, name, side).length;
    },
  );
}

function propertiesGetter(functionName: string, side: keyof NodeProperties) {
  return reporting(
    functionName,
    undefined,
    (graph_properties: TF_GraphProperties, name: string, properties: CArray<TF_Buffer>, num_values: number): void => {
      const found = propertiesOf(graph_properties, name, side);
      readArray(properties, Math.min(readSize(num_values), found.length), (buffer, index) =>
        writeMessage(buffer, TensorPropertiesSchema, found[index]),
      );
    },
  );
}

/** How many inputs the node has; 0 for one that does not exist. */
export const TF_GetInputPropertiesListSize = propertiesSizer("TF_GetInputPropertiesListSize", "inputs");

/** How many outputs the node has; 0 for one that does not exist. */
export const TF_GetOutputPropertiesListSize = propertiesSizer("TF_GetOutputPropertiesListSize", "outputs");

/** Fills each empty buffer with the `OpInfo.TensorProperties` of one input. */
export const TF_GetInputPropertiesList = propertiesGetter("TF_GetInputPropertiesList", "inputs");

/** Fills each empty buffer with the `OpInfo.TensorProperties` of one output. */
export const TF_GetOutputPropertiesList = propertiesGetter("TF_GetOutputPropertiesList", "outputs");

/** Takes a serialised `GraphDef`. */
export const TF_NewFunctionLibraryDefinition = reporting(
  "TF_NewFunctionLibraryDefinition",
  null,
  (graph_buf: TF_Buffer) => {
    const { library } = readMessage(graph_buf, GraphDefSchema);
    return new TF_FunctionLibraryDefinition(library?.function ?? []);
  },
);

/** Ignores null. */
export const TF_DeleteFunctionLibraryDefinition = deleter(
  "TF_DeleteFunctionLibraryDefinition",
  TF_FunctionLibraryDefinition,
);

/** The serialised `OpDef` of one of the library's functions, or of an op. */
export const TF_LookUpOpDef = reporting(
  "TF_LookUpOpDef",
  undefined,
  (fn_lib: TF_FunctionLibraryDefinition, name: string, buf: TF_Buffer): void => {
    const found = live(TF_FunctionLibraryDefinition, fn_lib).functions.find(
      ({ signature }) => signature?.name === name,
    );
    writeMessage(buf, OpDefSchema, found?.signature ?? findOpDef(readString(name)));
  },
);
