// A function's signature as an op's, so that a call by name is checked and built as any op is.
import { type Attr, type AttrKind, describeOp, type OpDefinition, type UntypedEntry } from "../../table/index.ts";
import { ensure } from "../../tensor/index.ts";
import { attrFromProto } from "../protobuf/attrs.ts";
import type { OpDef, OpDef_ArgDef, OpDef_AttrDef } from "../protobuf/generated/op_def_pb.ts";
import { dtypeFromCode } from "../protobuf/types.ts";

function declarationOf({ name, type, defaultValue, allowedValues, hasMinimum, minimum }: OpDef_AttrDef): Attr {
  const [, list, kind] = /^(list\()?(string|int|float|bool|type|shape|tensor|func)\)?$/.exec(type) ?? [];
  ensure(kind, () => `The attr ${name} has the unknown type "${type}"`);
  return {
    kind: kind as AttrKind,
    isList: list !== undefined,
    hasDefault: defaultValue !== undefined,
    default: (defaultValue && attrFromProto(defaultValue)) as Attr["default"],
    allowed: allowedValues && (attrFromProto(allowedValues) as string[]),
    minimum: hasMinimum ? Number(minimum) : undefined,
  };
}

function typingOf({ type, typeAttr, numberAttr, typeListAttr }: OpDef_ArgDef): string {
  if (typeListAttr) return `...${typeListAttr}`;
  const element = typeAttr || dtypeFromCode(type);
  return numberAttr ? `${numberAttr}*${element}` : element;
}

/** An op in no table, with a function's arguments and attrs. `entry` says how it runs. */
export function describeFunction(signature: OpDef, entry: UntypedEntry): OpDefinition {
  const typings = (list: readonly OpDef_ArgDef[]) =>
    Object.fromEntries(list.map((each) => [each.name, typingOf(each)]));
  return describeOp(signature.name, {
    ...entry,
    inputs: typings(signature.inputArg),
    outputs: typings(signature.outputArg),
    attrs: Object.fromEntries(signature.attr.map((each) => [each.name, declarationOf(each)])),
  });
}
