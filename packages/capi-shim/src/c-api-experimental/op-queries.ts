// Questions about ops that need no call.
import { canRunOn } from "@eagerflow/core/extend";
import { dtypeFromCode, findOpDef } from "@eagerflow/core/formats";
import { type DType, ensure, StatusError } from "@eagerflow/core/tensor";
import type { TF_DataType } from "../constants.ts";
import { type CArray, readArray, readInteger, readString } from "../convention/arguments.ts";
import { deleter, plain, reporting } from "../convention/functions.ts";
import { live, Opaque } from "../convention/misuse.ts";

/** An op's name and type attrs. */
class TF_AttrBuilder extends Opaque {
  static readonly kind = "TF_AttrBuilder";
  readonly kind = TF_AttrBuilder.kind;
  /** @internal */
  readonly op: string;
  /** @internal */
  readonly types = new Map<string, TF_DataType | TF_DataType[]>();

  /** @internal */
  constructor(op: string) {
    super();
    this.op = op;
  }
}

export type { TF_AttrBuilder };

/** The op need not exist. */
export const TF_NewAttrBuilder = plain(
  "TF_NewAttrBuilder",
  (op_name: string) => new TF_AttrBuilder(readString(op_name)),
);

/** Ignores null. */
export const TF_DeleteAttrBuilder = deleter("TF_DeleteAttrBuilder", TF_AttrBuilder);

/** Sets an attr of kind type. */
export const TF_AttrBuilderSetType = plain(
  "TF_AttrBuilderSetType",
  (builder: TF_AttrBuilder, attr_name: string, value: TF_DataType): void => {
    live(TF_AttrBuilder, builder).types.set(readString(attr_name), readInteger(value));
  },
);

/** Sets an attr that is a list of types. */
export const TF_AttrBuilderSetTypeList = plain(
  "TF_AttrBuilderSetTypeList",
  (builder: TF_AttrBuilder, attr_name: string, values: CArray<TF_DataType>, num_values: number): void => {
    live(TF_AttrBuilder, builder).types.set(readString(attr_name), readArray(values, num_values, readInteger));
  },
);

/** Sets `TF_NOT_FOUND` unless a kernel for that type of device takes the op with these attrs. */
export const TF_AttrBuilderCheckCanRunOnDevice = reporting(
  "TF_AttrBuilderCheckCanRunOnDevice",
  undefined,
  (builder: TF_AttrBuilder, device_type: string): void => {
    const { op, types } = live(TF_AttrBuilder, builder);
    const attrs: Record<string, DType | DType[]> = {};
    for (const [name, code] of types) attrs[name] = Array.isArray(code) ? code.map(dtypeFromCode) : dtypeFromCode(code);
    if (canRunOn(op, attrs, readString(device_type))) return;
    throw new StatusError("NOT_FOUND", `No ${device_type} kernel of ${op} takes ${JSON.stringify(attrs)}`);
  },
);

/** The name of the attr that gives the length of a list input. Any other input is `TF_NOT_FOUND`. */
export const TF_GetNumberAttrForOpListInput = reporting(
  "TF_GetNumberAttrForOpListInput",
  null,
  (op_name: string, input_index: number): string => {
    const input = findOpDef(readString(op_name)).inputArg[readInteger(input_index)];
    ensure(input, () => `${op_name} has no input ${input_index}`);
    if (input.numberAttr === "")
      throw new StatusError("NOT_FOUND", `No attr counts the input ${input.name} of ${op_name}`);
    return input.numberAttr;
  },
);

/** 1 if the op's `OpDef` says that it has state. */
export const TF_OpIsStateful = reporting("TF_OpIsStateful", 0, (op_type: string) =>
  Number(findOpDef(readString(op_type)).isStateful),
);
