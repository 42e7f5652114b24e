// NodeDefs in protobuf's JSON form, which is also the form that model.json has.
import type { JsonObject, JsonValue } from "@bufbuild/protobuf";

export const FLOAT = { type: "DT_FLOAT" };
export const INT32 = { type: "DT_INT32" };
export const INT64 = { type: "DT_INT64" };
export const STRING = { type: "DT_STRING" };

type TypeAttr = typeof FLOAT;

const VALUE_LISTS: Record<string, string> = { DT_FLOAT: "floatVal", DT_INT32: "intVal", DT_STRING: "stringVal" };

export const text = (value: string): string => btoa(value);

export function node(name: string, op: string, input: string[] = [], attr: JsonObject = {}): JsonObject {
  return { name, op, input, attr };
}

export function placeholder(name: string, dtype: TypeAttr = FLOAT): JsonObject {
  return node(name, "Placeholder", [], { dtype, shape: { shape: { unknownRank: true } } });
}

/** Without `values` it is one of model.json's, which are in its weight files. */
export function constant(name: string, dtype: TypeAttr, shape: number[] = [], values?: JsonValue[]): JsonObject {
  const tensorShape = { dim: shape.map((size) => ({ size: String(size) })) };
  const tensor = { dtype: dtype.type, tensorShape, ...(values && { [VALUE_LISTS[dtype.type]]: values }) };
  return node(name, "Const", [], { dtype, value: { tensor } });
}
