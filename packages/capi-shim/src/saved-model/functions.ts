// tensorflow/c/experimental/saved_model/public: concrete_function.h, concrete_function_list.h, signature_def_function.h
import type { Callable } from "@eagerflow/core/formats/editable";
import { OpBuilder } from "@eagerflow/core/runtime";
import { ensure } from "@eagerflow/core/tensor";
import { type CArray, checkArray, checkIndex, readArray } from "../convention/arguments.ts";
import { plain, reporting } from "../convention/functions.ts";
import { deleted, type OpaqueClass } from "../convention/misuse.ts";
import { liveContext } from "../objects/context.ts";
import { liveHandle, type TFE_TensorHandle } from "../objects/handle.ts";
import { TFE_Op } from "../objects/op.ts";
import {
  livePart,
  type ModelPart,
  TF_ConcreteFunction,
  TF_FunctionMetadata,
  TF_SignatureDefFunction,
  TF_SignatureDefFunctionMetadata,
} from "../objects/saved-model.ts";

function callMaker<Func extends ModelPart<Callable>>(name: string, type: OpaqueClass<Func>) {
  return reporting(name, null, (func: Func, inputs: CArray<TFE_TensorHandle>, num_inputs: number): TFE_Op => {
    const { model, contents } = livePart(type, func);
    const { op: definition, captures } = contents;
    const given = readArray(inputs, num_inputs, liveHandle);
    const count = definition.inputs.length - captures.length;
    ensure(given.length === count, () => `The function takes ${count} inputs, not ${given.length}`);
    const op = new TFE_Op(new OpBuilder(liveContext(model.context), definition));
    for (const handle of [...given, ...captures]) op.addInput(handle);
    return op;
  });
}

/** An op that has all its inputs, to execute and then delete. */
export const TF_ConcreteFunctionMakeCallOp = callMaker("TF_ConcreteFunctionMakeCallOp", TF_ConcreteFunction);

/** An op that has all its inputs, to execute and then delete. Inputs and outputs are in the order of their names. */
export const TF_SignatureDefFunctionMakeCallOp = callMaker(
  "TF_SignatureDefFunctionMakeCallOp",
  TF_SignatureDefFunction,
);

/** It is borrowed from the model. */
export const TF_ConcreteFunctionGetMetadata = plain("TF_ConcreteFunctionGetMetadata", (func: TF_ConcreteFunction) =>
  livePart(TF_ConcreteFunction, func).model.lend(TF_FunctionMetadata, func, () => func.contents),
);

/** It is borrowed from the model. */
export const TF_SignatureDefFunctionGetMetadata = plain(
  "TF_SignatureDefFunctionGetMetadata",
  (func: TF_SignatureDefFunction) =>
    livePart(TF_SignatureDefFunction, func).model.lend(TF_SignatureDefFunctionMetadata, func, () => func.contents),
);

/** No function of TensorFlow makes one, so any array of concrete functions will do. */
export type TF_ConcreteFunctionList = readonly TF_ConcreteFunction[];

const deletedLists = new WeakSet<TF_ConcreteFunctionList>();

function liveList(list: TF_ConcreteFunctionList): TF_ConcreteFunctionList {
  if (deletedLists.has(checkArray(list))) throw deleted("TF_ConcreteFunctionList");
  return list;
}

/** Its length. */
export const TF_ConcreteFunctionListSize = plain(
  "TF_ConcreteFunctionListSize",
  (list: TF_ConcreteFunctionList) => liveList(list).length,
);

/** One of its functions. */
export const TF_ConcreteFunctionListGet = plain(
  "TF_ConcreteFunctionListGet",
  (list: TF_ConcreteFunctionList, i: number) =>
    livePart(TF_ConcreteFunction, liveList(list)[checkIndex(i, list.length)]),
);

/** Its functions stay valid. */
export const TF_DeleteConcreteFunctionList = plain(
  "TF_DeleteConcreteFunctionList",
  (list: TF_ConcreteFunctionList | null): void => {
    if (list !== null) deletedLists.add(liveList(list));
  },
);
