// A function with attrs is a template. Its instance for some values of them has plain dtypes and no placeholders.
import { create } from "@bufbuild/protobuf";
import { ensure, StatusError } from "../../tensor/index.ts";
import { type AttrValue, AttrValueSchema, type NameAttrList } from "../protobuf/generated/attr_value_pb.ts";
import type { FunctionDef } from "../protobuf/generated/graph_pb.ts";
import type { OpDef, OpDef_ArgDef } from "../protobuf/generated/op_def_pb.ts";

/** Attrs as a `NodeDef` holds them. */
export type AttrProtos = Readonly<Record<string, AttrValue>>;

/** The values that a call gives to the attrs of `signature`, in its order. */
export function bindingsOf(signature: OpDef, given: AttrProtos): Map<string, AttrValue> {
  return new Map(
    signature.attr.map(({ name, defaultValue }) => {
      const value = Object.hasOwn(given, name) ? given[name] : defaultValue;
      if (value !== undefined) return [name, value];
      throw new StatusError("NOT_FOUND", `The attr ${name} of function ${signature.name} is not set`);
    }),
  );
}

function substituted(attrs: AttrProtos, bindings: ReadonlyMap<string, AttrValue>): Record<string, AttrValue> {
  const inFunction = (named: NameAttrList) => ({ ...named, attr: substituted(named.attr, bindings) });
  const replaced = (attr: AttrValue): AttrValue => {
    const { value } = attr;
    if (value.case === "placeholder") return bindings.get(value.value) ?? attr;
    if (value.case === "func") return { ...attr, value: { case: "func", value: inFunction(value.value) } };
    if (value.case !== "list" || value.value.func.length === 0) return attr;
    return create(AttrValueSchema, { value: { case: "list", value: { func: value.value.func.map(inFunction) } } });
  };
  return Object.fromEntries(Object.entries(attrs).map(([name, attr]) => [name, replaced(attr)]));
}

/** `template` under the name `name`, with its attrs filled in. */
export function instantiate(
  template: FunctionDef,
  name: string,
  bindings: ReadonlyMap<string, AttrValue>,
): FunctionDef {
  const signature = template.signature as OpDef;
  const typed = (argument: OpDef_ArgDef): OpDef_ArgDef => {
    if (argument.numberAttr || argument.typeListAttr) {
      const problem = `The argument ${argument.name} of function ${signature.name} is a list`;
      throw new StatusError("UNIMPLEMENTED", `${problem}; give the function one argument for each tensor`);
    }
    if (!argument.typeAttr) return argument;
    const bound = bindings.get(argument.typeAttr)?.value;
    ensure(bound?.case === "type", () => `The attr ${argument.typeAttr} of function ${signature.name} must be a type`);
    return { ...argument, typeAttr: "", type: bound.value };
  };
  const [inputArg, outputArg] = [signature.inputArg.map(typed), signature.outputArg.map(typed)];
  return {
    ...template,
    signature: { ...signature, name, attr: [], inputArg, outputArg },
    nodeDef: template.nodeDef.map((node) => ({ ...node, attr: substituted(node.attr, bindings) })),
  };
}
