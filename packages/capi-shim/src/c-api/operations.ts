// tensorflow/c/c_api.h: an operation's name and edges, and changing a finished one.
import { AttrValueSchema, NodeDefSchema } from "@eagerflow/core/formats";
import { type Operation, outputAt, type Port } from "@eagerflow/core/formats/editable";
import type { TF_DataType } from "../constants.ts";
import { checkIndex, type Out, readString } from "../convention/arguments.ts";
import { plain, reporting } from "../convention/functions.ts";
import { typeCodeOf, writeItems } from "../convention/results.ts";
import { readBuffer, readMessage, type TF_Buffer, writeMessage } from "../objects/buffer.ts";
import {
  liveGraph,
  liveOperation,
  readPort,
  type TF_Graph,
  type TF_Input,
  type TF_Operation,
  type TF_Output,
  toOutput,
} from "../objects/graph.ts";

function getter<Result>(name: string, get: (oper: Operation) => Result) {
  return plain(name, (oper: TF_Operation) => get(liveOperation(oper)));
}

function readOutput(output: TF_Output): Port {
  const port = readPort(output);
  checkIndex(port.index, port.oper.outputCount);
  return port;
}

function sourceOf(input: TF_Input): Port {
  const { oper, index } = readPort(input);
  return oper.inputs[checkIndex(index, oper.inputs.length)];
}

/** Its name, which is unique in its graph. */
export const TF_OperationName = getter("TF_OperationName", ({ name }) => name);
/** The name of its op or function. */
export const TF_OperationOpType = getter("TF_OperationOpType", ({ op }) => op);
/** The device that it asks for, or `""`. */
export const TF_OperationDevice = getter("TF_OperationDevice", ({ definition }) => definition.device);
/** With lists flattened. */
export const TF_OperationNumOutputs = getter("TF_OperationNumOutputs", ({ outputCount }) => outputCount);
/** With lists flattened, and without control inputs. */
export const TF_OperationNumInputs = getter("TF_OperationNumInputs", ({ inputs }) => inputs.length);
/** How many operations it waits for. */
export const TF_OperationNumControlInputs = getter(
  "TF_OperationNumControlInputs",
  ({ controlInputs }) => controlInputs.size,
);
/** How many operations wait for it. */
export const TF_OperationNumControlOutputs = getter(
  "TF_OperationNumControlOutputs",
  ({ controlOutputs }) => controlOutputs.size,
);

/** That of a reference variable is 100 more than the dtype of its values. */
export const TF_OperationOutputType = plain("TF_OperationOutputType", (oper_out: TF_Output): TF_DataType => {
  const port = readOutput(oper_out);
  return typeCodeOf(outputAt(port).dtype, port.oper.isReference("outputs", port.index));
});

/** As `TF_OperationOutputType`. */
export const TF_OperationInputType = plain("TF_OperationInputType", (oper_in: TF_Input): TF_DataType => {
  const { oper, index } = readPort(oper_in);
  return typeCodeOf(outputAt(sourceOf(oper_in)).dtype, oper.isReference("inputs", index));
});

function lengthGetter(name: string, side: "inputs" | "outputs") {
  return reporting(name, -1, (oper: TF_Operation, arg_name: string) =>
    liveOperation(oper).argumentLength(side, readString(arg_name)),
  );
}

/** How many tensors the named output stands for. */
export const TF_OperationOutputListLength = lengthGetter("TF_OperationOutputListLength", "outputs");
/** How many tensors the named input stands for. */
export const TF_OperationInputListLength = lengthGetter("TF_OperationInputListLength", "inputs");

/** The output that an input reads; or one with a null `oper`, if there is no such input. */
export const TF_OperationInput = plain("TF_OperationInput", (oper_in: TF_Input): TF_Output => {
  const { oper, index } = readPort(oper_in);
  return toOutput(oper.inputs[index]);
});

/** Writes the output that each input reads. */
export const TF_OperationAllInputs = plain(
  "TF_OperationAllInputs",
  (oper: TF_Operation, inputs: Out<TF_Output | null> | null, max_inputs: number): void => {
    writeItems(inputs, max_inputs, liveOperation(oper).inputs.map(toOutput));
  },
);

/** How many inputs read an output. */
export const TF_OperationOutputNumConsumers = plain("TF_OperationOutputNumConsumers", (oper_out: TF_Output): number => {
  const { oper, index } = readPort(oper_out);
  return oper.readersOf(index).length;
});

/** Writes the inputs that read an output, and gives their number even if there is no room for all. */
export const TF_OperationOutputConsumers = plain(
  "TF_OperationOutputConsumers",
  (oper_out: TF_Output, consumers: Out<TF_Input | null> | null, max_consumers: number): number => {
    const { oper, index } = readPort(oper_out);
    const readers = oper.readersOf(index).map(toOutput);
    writeItems(consumers, max_consumers, readers);
    return readers.length;
  },
);

function controlGetter(name: string, side: "controlInputs" | "controlOutputs") {
  return plain(name, (oper: TF_Operation, opers: Out<TF_Operation | null> | null, max_opers: number): number => {
    const found = liveOperation(oper)[side];
    writeItems(opers, max_opers, [...found]);
    return found.size;
  });
}

/** Writes the operations that it waits for, and gives their number even if there is no room for all. */
export const TF_OperationGetControlInputs = controlGetter("TF_OperationGetControlInputs", "controlInputs");
/** Writes the operations that wait for it, and gives their number even if there is no room for all. */
export const TF_OperationGetControlOutputs = controlGetter("TF_OperationGetControlOutputs", "controlOutputs");

/** Writes its `NodeDef`, with the defaults filled in. */
export const TF_OperationToNodeDef = reporting(
  "TF_OperationToNodeDef",
  undefined,
  (oper: TF_Operation, output_node_def: TF_Buffer) =>
    writeMessage(output_node_def, NodeDefSchema, liveOperation(oper).toNodeDef()),
);

// A session that has run since an operation was added does not see these changes to it.

function editor<Args extends unknown[]>(name: string, edit: (oper: Operation, ...args: Args) => void) {
  return plain(name, (graph: TF_Graph, op: TF_Operation, ...args: Args): void =>
    edit(liveGraph(graph).own(liveOperation(op)), ...args),
  );
}

/** Makes `dst` read `new_src`, whose shape must agree with that of the tensor that it read. */
export const TF_UpdateEdge = reporting(
  "TF_UpdateEdge",
  undefined,
  (graph: TF_Graph, new_src: TF_Output, dst: TF_Input) => liveGraph(graph).updateEdge(readPort(new_src), readPort(dst)),
);

/** Gives a `While` one more input. */
export const TF_AddWhileInputHack = reporting(
  "TF_AddWhileInputHack",
  undefined,
  (graph: TF_Graph, new_src: TF_Output, dst: TF_Operation) =>
    liveGraph(graph).addLoopInput(readPort(new_src), liveOperation(dst)),
);

/** Sets an attr from a serialised `AttrValue`. */
export const TF_SetAttr = reporting(
  "TF_SetAttr",
  undefined,
  (graph: TF_Graph, op: TF_Operation, attr_name: string, attr_value_proto: TF_Buffer) =>
    liveGraph(graph).setAttr(liveOperation(op), readString(attr_name), readMessage(attr_value_proto, AttrValueSchema)),
);

/** Removes an attr, if it is there. */
export const TF_ClearAttr = reporting(
  "TF_ClearAttr",
  undefined,
  (graph: TF_Graph, op: TF_Operation, attr_name: string) =>
    liveGraph(graph).setAttr(liveOperation(op), readString(attr_name), undefined),
);

/** Makes `op` wait for `input`. */
export const TF_AddOperationControlInput = editor("TF_AddOperationControlInput", (oper, input: TF_Operation) =>
  oper.addControlInput(liveOperation(input)),
);

/** Makes it wait for no operation but those that it reads. */
export const TF_RemoveAllControlInputs = editor("TF_RemoveAllControlInputs", (oper) => oper.removeControlInputs());

/** Changes the device that it asks for. */
export const TF_SetRequestedDevice = editor("TF_SetRequestedDevice", (oper, device: string) => {
  oper.definition = { ...oper.definition, device: readString(device) };
});

/** Keeps a serialised `FullTypeDef` in its `NodeDef`. */
export const TF_SetFullType = editor("TF_SetFullType", (oper, full_type_proto: TF_Buffer) => {
  oper.definition = { ...oper.definition, experimentalType: new Uint8Array(readBuffer(full_type_proto)) };
});
