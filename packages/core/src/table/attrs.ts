import { type DType, ensure, type HostTensor, isDType, type PartialShape, UNKNOWN } from "../tensor/index.ts";

export type AttrKind = "string" | "int" | "float" | "bool" | "type" | "shape" | "tensor" | "func";

/** A function named in an attr. */
export interface FunctionReference {
  readonly name: string;
  readonly attrs: Attrs;
  /** The function itself, where it is known. Otherwise the context's library is asked for `name`. */
  readonly target?: unknown;
}

type AttrItem = string | number | bigint | boolean | PartialShape | HostTensor | FunctionReference;
export type AttrValue = AttrItem | readonly AttrItem[];
export type Attrs = { readonly [name: string]: AttrValue | undefined };

export interface Attr<Value = AttrValue, HasDefault extends boolean = boolean> {
  readonly kind: AttrKind;
  readonly isList: boolean;
  readonly hasDefault: HasDefault;
  readonly default: Value;
  /** For a `type` or a `string`. */
  readonly allowed?: readonly string[];
  /** The least value of an `int`, or the least length of a list. */
  readonly minimum?: number;
  /** An `int` must be smaller than 2 to this power. */
  readonly bits?: number;
}

type Defaulted<Value, Default> = Attr<Value, [Default] extends [undefined] ? false : true>;

function declare<Value>(kind: AttrKind, isList: boolean, bits?: number) {
  return <Default extends Value | undefined = undefined>(fallback?: Default, minimum?: number) =>
    ({ kind, isList, hasDefault: fallback !== undefined, default: fallback, minimum, bits }) as Defaulted<
      Value,
      Default
    >;
}

/** Declarations of attrs. Each takes a default, if there is one, and then a minimum. */
export const attr = {
  int: declare<number>("int", false, 53),
  /** An int whose every bit matters, such as a seed. */
  int64: declare<number | bigint>("int", false),
  float: declare<number>("float", false),
  bool: declare<boolean>("bool", false),
  string: declare<string>("string", false),
  shape: declare<PartialShape>("shape", false),
  tensor: declare<HostTensor>("tensor", false),
  func: declare<FunctionReference>("func", false),
  ints: declare<readonly number[]>("int", true, 31),
  int64s: declare<readonly (number | bigint)[]>("int", true),
  floats: declare<readonly number[]>("float", true),
  bools: declare<readonly boolean[]>("bool", true),
  strings: declare<readonly string[]>("string", true),
  shapes: declare<readonly PartialShape[]>("shape", true),
  funcs: declare<readonly FunctionReference[]>("func", true),
  types: declare<readonly DType[]>("type", true),

  /** One of the `allowed` dtypes, or any. */
  type<Default extends DType | undefined = undefined>(allowed?: readonly DType[], fallback?: Default) {
    return { ...declare<DType>("type", false)(fallback), allowed } as Defaulted<DType, Default>;
  },

  /** One of the `allowed` strings. */
  choice<const Choice extends string, Default extends Choice | undefined = undefined>(
    allowed: readonly Choice[],
    fallback?: Default,
  ) {
    return { ...declare<Choice>("string", false)(fallback), allowed } as Defaulted<Choice, Default>;
  },
};

function isShape(value: unknown): boolean {
  return value === null || (Array.isArray(value) && value.every((size) => Number.isInteger(size) && size >= UNKNOWN));
}

const IS_OF_KIND: Record<AttrKind, (value: unknown) => boolean> = {
  string: (value) => typeof value === "string",
  int: (value) => Number.isInteger(value) || typeof value === "bigint",
  float: (value) => typeof value === "number",
  bool: (value) => typeof value === "boolean",
  type: isDType,
  shape: isShape,
  tensor: (value) => isDType((value as HostTensor | null)?.dtype),
  func: (value) => typeof (value as FunctionReference | null)?.name === "string",
};

function show(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(show).join(", ")}]`;
  return typeof value === "string" ? `"${value}"` : String(value);
}

/** A checked copy of `value`, as TensorFlow would hold it. */
export function checkAttr(name: string, { kind, isList, allowed, minimum, bits }: Attr, value: unknown): AttrValue {
  const complaint = (expected: string) => () => `attr ${name} is ${show(value)}, but must be ${expected}`;
  const items: unknown[] = isList && Array.isArray(value) ? value : [value];
  const isWellFormed = (!isList || items === value) && items.every(IS_OF_KIND[kind]);
  ensure(isWellFormed, complaint(isList ? `a list of ${kind}` : `of kind ${kind}`));
  const isAllowed = allowed === undefined || items.every((item) => allowed.includes(item as string));
  ensure(isAllowed, complaint(`one of ${allowed?.join(", ")}`));
  ensure(!bits || items.every((item) => Math.abs(Number(item)) < 2 ** bits), complaint(`smaller than 2^${bits}`));
  const magnitude = isList ? items.length : Number(value);
  ensure(minimum === undefined || magnitude >= minimum, complaint(`at least ${minimum}${isList ? " long" : ""}`));
  const copies = items.map((item) => {
    if (kind === "float") return Math.fround(item as number);
    if (typeof item === "bigint" && Number.isSafeInteger(Number(item))) return Number(item);
    return Array.isArray(item) ? [...item] : item;
  });
  return (isList ? copies : copies[0]) as AttrValue;
}
