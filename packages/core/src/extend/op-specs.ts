// TensorFlow's little language for signatures, as in "parts: N * T" and "T: {float, int32} = DT_FLOAT".
import { create } from "@bufbuild/protobuf";
import { fromText } from "@bufbuild/protobuf/txtpb";
import {
  type AttrValue,
  AttrValueSchema,
  DataType,
  type OpDef,
  type OpDef_ArgDef,
  OpDef_ArgDefSchema,
  type OpDef_AttrDef,
  OpDef_AttrDefSchema,
} from "../formats/index.ts";
import { ensure, invalidArgument, toStatusError } from "../tensor/index.ts";

/** The field of `AttrValue` that holds each kind. */
const FIELDS = {
  string: "s",
  int: "i",
  float: "f",
  bool: "b",
  type: "type",
  shape: "shape",
  tensor: "tensor",
  func: "func",
};
const ALIASES: Record<string, string> = { float16: "half", float32: "float", float64: "double" };

const codesOf = (names: string): DataType[] => names.split(" ").map((name) => codeOf(name) as DataType);
const TYPE_GROUPS: Record<string, DataType[]> = {
  numbertype: codesOf(
    "float double int32 uint8 int16 int8 complex64 int64 qint8 quint8 qint32 bfloat16 qint16 quint16 uint16 complex128 half uint32 uint64",
  ),
  realnumbertype: codesOf("float double int32 uint8 int16 int8 int64 bfloat16 uint16 half uint32 uint64"),
  quantizedtype: codesOf("qint8 quint8 qint32 qint16 quint16"),
};

function codeOf(name: string): DataType | undefined {
  const member = `DT_${(Object.hasOwn(ALIASES, name) ? ALIASES[name] : name).toUpperCase()}`;
  return /^[a-z\d]+$/.test(name) ? DataType[member as keyof typeof DataType] || undefined : undefined;
}

function parseValue(type: string, text: string): AttrValue {
  const [, list, kind] = /^(list\()?(\w+)/.exec(type) as RegExpExecArray;
  ensure(!list || /^\[.*\]$/s.test(text), () => "a list's default must be in square brackets");
  const field = `${FIELDS[kind as keyof typeof FIELDS]}: ${text}`;
  return fromText(AttrValueSchema, list ? `list { ${field} }` : field);
}

/** `{'a', 'b'}`, `{float, numbertype}` or `numbertype`. */
function parseChoices(text: string): { kind: string; allowedValues: AttrValue } {
  const items = text.replace(/^\{\s*|\s*,?\s*\}$/g, "");
  if (/^['"]/.test(items)) return { kind: "string", allowedValues: parseValue("list(string)", `[${items}]`) };
  const type = items.split(/\s*,\s*/).flatMap((name) => {
    const codes = Object.hasOwn(TYPE_GROUPS, name) ? TYPE_GROUPS[name] : codeOf(name);
    ensure(codes, () => `"${name}" is neither a kind of attr nor a dtype`);
    return codes;
  });
  return { kind: "type", allowedValues: create(AttrValueSchema, { value: { case: "list", value: { type } } }) };
}

const ELEMENT = String.raw`\w+|\{(?:'[^']*'|"[^"]*"|[^'"}])*\}`;
const ATTR = new RegExp(
  String.raw`^(?<name>\w+)\s*:\s*(?:list\s*\(\s*(?<inner>${ELEMENT})\s*\)|(?<plain>${ELEMENT}))\s*(?:>=\s*(?<least>-?\d+))?\s*(?:=\s*(?<fallback>.+))?$`,
  "s",
);

function parseAttr(spec: string): OpDef_AttrDef {
  const parts = ATTR.exec(spec)?.groups;
  ensure(parts, () => 'an attr is written as in "name: int >= 1 = 2"');
  const { name, inner, plain, least, fallback } = parts;
  const element = inner ?? plain;
  const { kind, allowedValues } = Object.hasOwn(FIELDS, element)
    ? { kind: element, allowedValues: undefined }
    : parseChoices(element);
  const type = inner ? `list(${kind})` : kind;
  ensure(least === undefined || inner || kind === "int", () => "only an int or a list can have a minimum");
  const defaultValue = fallback === undefined ? undefined : parseValue(type, fallback);
  const limit = { hasMinimum: least !== undefined, minimum: BigInt(least ?? 0) };
  return create(OpDef_AttrDefSchema, { name, type, allowedValues, defaultValue, ...limit });
}

const ARGUMENT =
  /^(?<name>[a-z][a-z\d_]*)\s*:\s*(?<open>Ref\s*\()?\s*(?:(?<count>\w+)\s*\*)?\s*(?<element>\w+)\s*(?<close>\))?$/;

function parseArgument(spec: string, attrs: readonly OpDef_AttrDef[]): OpDef_ArgDef {
  const parts = ARGUMENT.exec(spec)?.groups;
  ensure(parts && !parts.open === !parts.close, () => 'an argument is written as in "name: T" or "name: N * float"');
  const { name, open, count, element } = parts;
  const type = codeOf(element);
  const isTypeList = type === undefined && attrs.some((attr) => attr.name === element && attr.type === "list(type)");
  ensure(!(count && isTypeList), () => "a list of types cannot be repeated");
  const typing = type ? { type } : isTypeList ? { typeListAttr: element } : { typeAttr: element };
  // A list is not empty unless its attr says that it may be.
  const sizing = attrs.find((attr) => attr.name === (isTypeList ? element : count));
  if (sizing !== undefined && !sizing.hasMinimum) Object.assign(sizing, { hasMinimum: true, minimum: 1n });
  return create(OpDef_ArgDefSchema, { name, isRef: Boolean(open), numberAttr: count, ...typing });
}

export interface OpSpecs {
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  readonly attrs: readonly string[];
}

/** Fills in the arguments and attrs of `opDef`. */
export function parseSpecs(opDef: OpDef, { inputs, outputs, attrs }: OpSpecs): void {
  const parsed = <Part>(specs: readonly string[], parse: (spec: string) => Part) =>
    specs.map((spec) => {
      try {
        return parse(spec.trim());
      } catch (thrown) {
        throw invalidArgument(`${opDef.name}: cannot read "${spec}": ${toStatusError(thrown).message}`);
      }
    });
  opDef.attr = parsed(attrs, parseAttr);
  opDef.inputArg = parsed(inputs, (spec) => parseArgument(spec, opDef.attr));
  opDef.outputArg = parsed(outputs, (spec) => parseArgument(spec, opDef.attr));
  opDef.isStateful ||= [...opDef.inputArg, ...opDef.outputArg].some(({ type }) => type === DataType.DT_RESOURCE);
}
