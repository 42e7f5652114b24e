// tensorflow/c/c_api.h: functions.
import { create } from "@bufbuild/protobuf";
import { AttrValueSchema, FunctionDefLibrarySchema, FunctionDefSchema } from "@eagerflow/core/formats";
import { functionName, graphToFunction, type Port } from "@eagerflow/core/formats/editable";
import { ensure } from "@eagerflow/core/tensor";
import {
  type Bytes,
  type CArray,
  type Out,
  parseBytes,
  readArray,
  readBool,
  readInteger,
  readString,
  type TF_Bool,
} from "../convention/arguments.ts";
import { deleter, plain, reporting } from "../convention/functions.ts";
import { live } from "../convention/misuse.ts";
import { writeItems } from "../convention/results.ts";
import { type TF_Buffer, writeMessage } from "../objects/buffer.ts";
import {
  liveGraph,
  liveOperation,
  readPort,
  TF_Function,
  type TF_Graph,
  type TF_Operation,
  type TF_Output,
} from "../objects/graph.ts";

function readEnds(ports: CArray<TF_Output>, count: number, role: string): Port[] {
  return readArray(ports, count, (port, position) => {
    ensure(port?.oper !== null, () => `The operation of ${role} ${position} is null`);
    return readPort(port);
  });
}

const readNames = (names: CArray<string>, count: number) =>
  names === null ? undefined : readArray(names, count, readString);

function toFunction(
  fn_body: TF_Graph,
  fn_name: string,
  append_hash_to_fn_name: TF_Bool,
  num_opers: number,
  opers: CArray<TF_Operation>,
  ninputs: number,
  inputs: CArray<TF_Output>,
  noutputs: number,
  outputs: CArray<TF_Output>,
  output_names: CArray<string>,
  ncontrol_outputs: number,
  control_outputs: CArray<TF_Operation>,
  control_output_names: CArray<string>,
  _opts: null,
  description: string | null,
): TF_Function {
  return new TF_Function(
    graphToFunction(liveGraph(fn_body), {
      name: readString(fn_name),
      appendsHash: readBool(append_hash_to_fn_name),
      body: readInteger(num_opers) === -1 ? undefined : readArray(opers, num_opers, liveOperation),
      inputs: readEnds(inputs, ninputs, "input"),
      outputs: readEnds(outputs, noutputs, "output"),
      outputNames: readNames(output_names, noutputs),
      controlOutputs: readArray(control_outputs, ncontrol_outputs, liveOperation),
      controlOutputNames: readNames(control_output_names, ncontrol_outputs),
      description: readString(description ?? ""),
    }),
  );
}

/** `TF_GraphToFunction`, with operations that every call runs. */
export const TF_GraphToFunctionWithControlOutputs = reporting("TF_GraphToFunctionWithControlOutputs", null, toFunction);

/** A function of `opers`, or with `num_opers` -1 of every operation but the inputs. All that they read must be among them or the inputs. */
export const TF_GraphToFunction = reporting(
  "TF_GraphToFunction",
  null,
  (
    fn_body: TF_Graph,
    fn_name: string,
    append_hash_to_fn_name: TF_Bool,
    num_opers: number,
    opers: CArray<TF_Operation>,
    ninputs: number,
    inputs: CArray<TF_Output>,
    noutputs: number,
    outputs: CArray<TF_Output>,
    output_names: CArray<string>,
    opts: null,
    description: string | null,
  ) =>
    toFunction(
      fn_body,
      fn_name,
      append_hash_to_fn_name,
      num_opers,
      opers,
      ninputs,
      inputs,
      noutputs,
      outputs,
      output_names,
      0,
      null,
      null,
      opts,
      description,
    ),
);

/** Graphs and contexts keep their copies of it. */
export const TF_DeleteFunction = deleter("TF_DeleteFunction", TF_Function);

/** The name that calls of it use. */
export const TF_FunctionName = plain("TF_FunctionName", (func: TF_Function) =>
  functionName(live(TF_Function, func).definition),
);

/** Writes its `FunctionDef`. */
export const TF_FunctionToFunctionDef = reporting(
  "TF_FunctionToFunctionDef",
  undefined,
  (func: TF_Function, output_func_def: TF_Buffer) =>
    writeMessage(output_func_def, FunctionDefSchema, live(TF_Function, func).definition),
);

/** From a serialised `FunctionDef`. Its body is checked when it is first called. */
export const TF_FunctionImportFunctionDef = reporting(
  "TF_FunctionImportFunctionDef",
  null,
  (proto: Bytes | null, proto_len: number) => new TF_Function(parseBytes(FunctionDefSchema, proto, proto_len)),
);

/** Sets one of the function's own attrs from a serialised `AttrValue`. Copies that were made earlier stay as they are. */
export const TF_FunctionSetAttrValueProto = reporting(
  "TF_FunctionSetAttrValueProto",
  undefined,
  (func: TF_Function, attr_name: string, proto: Bytes | null, proto_len: number): void => {
    const { definition } = live(TF_Function, func);
    func.definition = {
      ...definition,
      attr: { ...definition.attr, [readString(attr_name)]: parseBytes(AttrValueSchema, proto, proto_len) },
    };
  },
);

/** Writes one of the function's own attrs as an `AttrValue`. */
export const TF_FunctionGetAttrValueProto = reporting(
  "TF_FunctionGetAttrValueProto",
  undefined,
  (func: TF_Function, attr_name: string, output_attr_value: TF_Buffer): void => {
    const { definition } = live(TF_Function, func);
    ensure(
      Object.hasOwn(definition.attr, readString(attr_name)),
      () => `Function ${functionName(definition)} has no attr named ${attr_name}`,
    );
    writeMessage(output_attr_value, AttrValueSchema, definition.attr[attr_name]);
  },
);

/** Lets the graph's nodes call `func`. `grad` takes its inputs and a gradient for each output. An equal function may be added again. */
export const TF_GraphCopyFunction = reporting(
  "TF_GraphCopyFunction",
  undefined,
  (g: TF_Graph, func: TF_Function | null, grad: TF_Function | null): void => {
    ensure(func !== null, () => "The function to copy is null");
    const definitions = (grad === null ? [func] : [func, grad]).map((each) => live(TF_Function, each).definition);
    const [name, gradientFunc] = definitions.map(functionName);
    const gradient = grad === null ? [] : [{ functionName: name, gradientFunc }];
    liveGraph(g).functions.addLibrary(create(FunctionDefLibrarySchema, { function: definitions, gradient }));
  },
);

/** How many functions the graph has. */
export const TF_GraphNumFunctions = plain("TF_GraphNumFunctions", (g: TF_Graph) => liveGraph(g).functions.size);

/** Writes up to `max_func` of them, for the caller to delete, and gives how many it wrote. */
export const TF_GraphGetFunctions = reporting(
  "TF_GraphGetFunctions",
  0,
  (g: TF_Graph, funcs: Out<TF_Function | null> | null, max_func: number) =>
    writeItems(
      funcs,
      max_func,
      liveGraph(g).functions.all.map((definition) => new TF_Function(definition)),
    ),
);
