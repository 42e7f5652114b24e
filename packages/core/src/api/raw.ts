// `tf.raw`: Python's `tf.raw_ops`. The functions and their types both derive from the table.
import "../ops/index.ts";
import "../graph/ops/index.ts";
import "../formats/on-demand.ts";
import type * as formatOps from "../formats/on-demand.ts";
import type * as graphOps from "../graph/ops/index.ts";
import type * as plainOps from "../ops/index.ts";
import { executeByKeyword, type Keywords, type Operand, type Tensor } from "../runtime/index.ts";
import {
  type Arguments,
  type AttrDeclarations,
  type Attrs,
  allOps,
  announcedOps,
  findOp,
  group,
  hasOp,
  type OneOrList,
  type OpDefinition,
  type Results,
} from "../table/index.ts";
import { ensure, type HostTensor } from "../tensor/index.ts";

/** The attrs that an argument's type mentions. */
type AttrsIn<Type> = Type extends `${infer Count}*${infer Element}`
  ? Count | Element
  : Type extends `...${infer List}`
    ? List
    : Type;

type RequiredAttrs<Inputs extends Arguments, Declarations extends AttrDeclarations> = {
  [Name in Exclude<keyof Declarations, AttrsIn<Inputs[keyof Inputs]>>]: Declarations[Name]["hasDefault"] extends true
    ? never
    : Name;
}[Exclude<keyof Declarations, AttrsIn<Inputs[keyof Inputs]>>];

type AttrArgument<Value> = Value extends HostTensor ? Value | Tensor : Value;

type RawArguments<Inputs extends Arguments, Declarations extends AttrDeclarations> = {
  [Name in keyof Inputs]: Readonly<OneOrList<Inputs[Name], unknown>> extends readonly unknown[]
    ? readonly Operand[]
    : Operand;
} & {
  [Name in RequiredAttrs<Inputs, Declarations>]: AttrArgument<Declarations[Name]["default"]>;
} & {
  [Name in Exclude<keyof Declarations, RequiredAttrs<Inputs, Declarations>>]?: AttrArgument<
    Declarations[Name]["default"]
  >;
};

/** With several outputs, a list among them is an array in its place. */
type RawResults<Outputs extends Arguments> =
  Results<Outputs, 0> extends 0
    ? Tensor
    : Results<{ [Name in keyof Outputs]: "T" }, 0> extends 0
      ? Tensor[]
      : OneOrList<Outputs[keyof Outputs], Tensor>[];

export type RawOp<Definition> =
  Definition extends OpDefinition<infer Inputs, infer Outputs, infer Declarations>
    ? (keywords: RawArguments<Inputs, Declarations>) => RawResults<Outputs>
    : never;

type Table = typeof plainOps & typeof graphOps & typeof formatOps;

export type RawOps = { readonly [Name in keyof Table]: RawOp<Table[Name]> };

export function rawOp(definition: OpDefinition): (keywords: Keywords) => unknown {
  const { name, outputs } = definition;
  const isNested = outputs.length > 1 && outputs.some(({ isList }) => isList);
  return (keywords) => {
    ensure(typeof keywords === "object" && keywords !== null, () => `${name} takes one object of named arguments`);
    if (!isNested) {
      const results = executeByKeyword(definition, keywords);
      return definition.hasOneOutput ? results[0] : results;
    }
    const given: Record<string, unknown> = {};
    const results = executeByKeyword(definition, keywords, given);
    const defaults = Object.entries(definition.attrs).map(([attrName, declaration]) => [attrName, declaration.default]);
    return group(outputs, { ...Object.fromEntries(defaults), ...given } as Attrs, results);
  };
}

/**
 * Every TensorFlow op, with Python's argument names and defaults.
 *
 * @example
 * tf.raw.MatMul({ a, b, transpose_b: true });
 */
export const raw = Object.fromEntries(
  [...allOps().map(({ name }) => name), ...announcedOps.keys()]
    // An underscore marks an op of our own.
    .filter((name) => !name.startsWith("_"))
    .map((name) => [name, hasOp(name) ? rawOp(findOp(name)) : (keywords: Keywords) => rawOp(findOp(name))(keywords)]),
) as unknown as RawOps;
