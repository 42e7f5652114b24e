// What the getters of a kernel's attrs share.
import { formatAttrType, opDefName } from "@eagerflow/core/formats";
import type { Attr, AttrKind, AttrValue } from "@eagerflow/core/table";
import { ensure, type StatusCode, StatusError } from "@eagerflow/core/tensor";
import { checkArray, type Out, readString } from "../convention/arguments.ts";
import { reporting } from "../convention/functions.ts";
import { live } from "../convention/misuse.ts";
import { writeItems } from "../convention/results.ts";
import { TF_OpKernelConstruction } from "../objects/kernel.ts";

export interface KernelAttr extends Pick<Attr, "kind" | "isList"> {
  /** As the `OpDef` has it. */
  readonly name: string;
  readonly value: AttrValue;
}

export function attrsOf(ctx: TF_OpKernelConstruction): KernelAttr[] {
  const { definition, attrs } = live(TF_OpKernelConstruction, ctx).call;
  return Object.entries(definition.attrs)
    .filter(([name]) => !name.startsWith("_") || attrs[name])
    .map(([name, { kind, isList }]) => ({
      name: opDefName(definition.name, name),
      kind,
      isList,
      value: attrs[name] as AttrValue,
    }));
}

/** `code` is the failure if there is no such attr. */
export function findAttr(ctx: TF_OpKernelConstruction, name: string, code: StatusCode = "NOT_FOUND"): KernelAttr {
  const found = attrsOf(ctx).find((attr) => attr.name === readString(name));
  if (found === undefined) throw new StatusError(code, `${ctx.call.definition.name} has no attr ${name}`);
  return found;
}

/** The value of an attr that must be of this type. An empty list is of every kind. */
export function attrValue<Value>(ctx: TF_OpKernelConstruction, name: string, kind: AttrKind, isList = false): Value {
  const attr = findAttr(ctx, name);
  const fits = attr.isList === isList && (attr.kind === kind || (isList && (attr.value as unknown[]).length === 0));
  ensure(fits, () => `The attr ${name} is of type ${formatAttrType(attr)}, not ${formatAttrType({ kind, isList })}`);
  return attr.value as Value;
}

export function attrGetter<Value, Item>(name: string, kind: AttrKind, convert: (value: Value) => Item) {
  return reporting(name, undefined, (ctx: TF_OpKernelConstruction, attr_name: string, val: Out<Item | null>): void => {
    writeItems(checkArray(val), 1, [convert(attrValue<Value>(ctx, attr_name, kind))]);
  });
}

export function listGetter<Value, Item>(name: string, kind: AttrKind, convert: (value: Value) => Item) {
  return reporting(
    name,
    undefined,
    (ctx: TF_OpKernelConstruction, attr_name: string, vals: Out<Item | null> | null, max_vals: number): void => {
      writeItems(
        vals,
        max_vals,
        attrValue<Value[]>(ctx, attr_name, kind, true).map((value) => convert(value)),
      );
    },
  );
}
