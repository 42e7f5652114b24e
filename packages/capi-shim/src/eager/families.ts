// The shapes that many of the eager functions share.
import type { AttrType } from "@eagerflow/core/formats";
import { ContextFunctions } from "@eagerflow/core/formats/editable";
import type { Context, Tensor } from "@eagerflow/core/runtime";
import type { AttrKind, AttrValue } from "@eagerflow/core/table";
import { toStatusError } from "@eagerflow/core/tensor";
import { type CArray, readArray, readString } from "../convention/arguments.ts";
import { named, plain, reporting } from "../convention/functions.ts";
import { Misuse } from "../convention/misuse.ts";
import { liveContext, type TFE_Context } from "../objects/context.ts";
import { presentHandle, type TFE_TensorHandle } from "../objects/handle.ts";
import { liveOp, type TFE_Op } from "../objects/op.ts";

/** A function of a context alone. */
export function contextAction(name: string, act: (context: Context) => void): (ctx: TFE_Context) => void {
  return plain(name, (ctx) => act(liveContext(ctx)));
}

/** Starts or stops keeping the graphs of the functions that are called. */
export function metadataSwitch(name: string, isOn: boolean): (ctx: TFE_Context) => void {
  return contextAction(name, (context) => ContextFunctions.of(context).collectGraphs(isOn));
}

/** A function of a handle and a status, to which a null handle is `TF_INVALID_ARGUMENT`. */
export function handleGetter<Result, Failure extends Result | null>(
  name: string,
  failure: Failure,
  get: (handle: Tensor) => Result,
) {
  return reporting(name, failure, (h: TFE_TensorHandle | null) => get(presentHandle(h)));
}

/** A function of an op and a status. */
export function opGetter<Result, Failure extends Result | null>(
  name: string,
  failure: Failure,
  get: (op: TFE_Op) => Result,
) {
  return reporting(name, failure, (op: TFE_Op) => get(liveOp(op)));
}

/** A setter with no status. If `read` refuses the value, executing the op says so. */
export function attrSetter<Args extends unknown[]>(
  name: string,
  kind: AttrKind,
  read: (...args: Args) => unknown,
  isList = false,
) {
  const type: AttrType = { kind, isList };
  return (op: TFE_Op, attr_name: string, ...args: Args): void => {
    try {
      liveOp(op).setAttr({ name: readString(attr_name), type, value: read(...args) as AttrValue });
    } catch (thrown) {
      if (thrown instanceof Misuse) throw named(name, thrown);
      op.failLater(toStatusError(thrown));
    }
  };
}

export function listSetter<Item>(name: string, kind: AttrKind, read: (item: Item) => unknown) {
  return attrSetter(
    name,
    kind,
    (values: CArray<Item>, num_values: number) => readArray(values, num_values, read),
    true,
  );
}
