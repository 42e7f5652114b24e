// Shorthands for statuses, tensors, buffers and attrs.
import { readFileSync } from "node:fs";

const constants = JSON.parse(readFileSync(new URL("../constants.json", import.meta.url), "utf8"));
const nameIn = (group) => (value) =>
  Object.keys(constants[group])
    .find((key) => constants[group][key] === value)
    ?.replace(/^TF_(ATTR_)?/, "") ?? `?${value}`;
const codeName = nameIn("TF_Code");
const typeName = nameIn("TF_DataType");
const attrTypeName = nameIn("TF_AttrType");

const ARRAYS = {
  FLOAT: Float32Array,
  DOUBLE: Float64Array,
  INT8: Int8Array,
  INT16: Int16Array,
  INT32: Int32Array,
  INT64: BigInt64Array,
  UINT8: Uint8Array,
  UINT16: Uint16Array,
  UINT32: Uint32Array,
  UINT64: BigUint64Array,
  BOOL: Uint8Array,
  COMPLEX64: Float32Array,
  COMPLEX128: Float64Array,
  HALF: Uint16Array,
  BFLOAT16: Uint16Array, // as bit patterns
};
const TSTRING_SIZE = 24;
export const utf8 = (text) => new TextEncoder().encode(text);
export const text = (bytes) => new TextDecoder().decode(bytes);
export const fill = (n, value = null) => Array(n).fill(value);

const shapeOf = (values) => (Array.isArray(values) ? [values.length, ...shapeOf(values[0])] : []);

export function basics(c) {
  const s = c.TF_NewStatus();

  /** The status code's name. Reading clears it, as not every C function resets a status on success. */
  function code(status = s) {
    const name = codeName(c.TF_GetCode(status));
    c.TF_SetStatus(status, c.TF_OK, "");
    return name;
  }
  const failed = (status = s) => c.TF_GetCode(status) !== c.TF_OK;
  function must(what) {
    if (failed()) throw new Error(`${what}: ${codeName(c.TF_GetCode(s))}: ${c.TF_Message(s)}`);
  }

  function tensor(values, dtype = c.TF_FLOAT, dims = shapeOf(values)) {
    const flat = [values].flat(Infinity);
    if (dtype === c.TF_STRING) {
      const t = c.TF_AllocateTensor(dtype, dims, dims.length, TSTRING_SIZE * flat.length);
      c.TF_TensorData(t).forEach((cell, i) => {
        const bytes = typeof flat[i] === "string" ? utf8(flat[i]) : flat[i];
        c.TF_StringInit(cell);
        c.TF_StringCopy(cell, bytes, bytes.length);
      });
      return t;
    }
    const Type = ARRAYS[typeName(dtype)],
      data = Type.from(flat, Type.name.startsWith("Big") ? BigInt : Number);
    const t = c.TF_AllocateTensor(dtype, dims, dims.length, data.byteLength);
    if (data.length) store(t, data);
    return t;
  }
  const store = (t, data) => c.TF_TensorData(t).set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength));
  const dimsOf = (t) => fill(c.TF_NumDims(t)).map((_, i) => c.TF_Dim(t, i));
  function values(t) {
    if (!c.TF_TensorElementCount(t)) return [];
    const type = typeName(c.TF_TensorType(t)),
      data = c.TF_TensorData(t);
    if (type === "STRING") return data.map((cell) => text(c.TF_StringGetDataPointer(cell)));
    return [...new ARRAYS[type](Uint8Array.from(data).buffer)];
  }
  function show(t) {
    if (t === null) return "null";
    const item = (v) =>
      typeof v === "string" ? JSON.stringify(v) : typeof v === "number" && !Number.isInteger(v) ? +v.toPrecision(4) : v;
    return `${typeName(c.TF_TensorType(t))}[${dimsOf(t)}]{${values(t).map(item).join(" ")}}`;
  }

  /** `true`, `3` and `"text"` stand for themselves; the rest are `{ type }`, `{ float }`, `{ ints }` and so on. */
  function setAttrs(prefix, target, attrs) {
    const eager = prefix === "TFE_OpSetAttr",
      status = eager ? [s] : [];
    for (const [name, attr] of Object.entries(attrs)) {
      const [kind, v] = typeof attr === "object" ? Object.entries(attr)[0] : [typeof attr, attr];
      const set = (suffix, ...args) => c[prefix + suffix](target, name, ...args);
      ({
        boolean: () => set("Bool", v),
        number: () => set("Int", v),
        string: () => set("String", v, utf8(v).length),
        float: () => set("Float", v),
        type: () => set("Type", v),
        tensor: () => set("Tensor", v, s),
        shape: () => set("Shape", v, v ? v.length : -1, ...status),
        func: () => set(eager ? "FunctionName" : "FuncName", v, utf8(v).length),
        ints: () => set("IntList", v, v.length),
        floats: () => set("FloatList", v, v.length),
        bools: () => set("BoolList", v, v.length),
        types: () => set("TypeList", v, v.length),
        strings: () =>
          set(
            "StringList",
            v,
            v.map((x) => utf8(x).length),
            v.length,
          ),
        shapes: () =>
          set(
            "ShapeList",
            v,
            v.map((x) => (x ? x.length : -1)),
            v.length,
            ...status,
          ),
      })[kind]();
    }
  }

  /** The bytes that `write(buffer)` puts in a fresh TF_Buffer. */
  function written(write) {
    const buffer = c.TF_NewBuffer();
    write(buffer);
    return taken(buffer);
  }
  function taken(buffer) {
    const bytes = Uint8Array.from(buffer.data?.subarray(0, buffer.length) ?? []);
    c.TF_DeleteBuffer(buffer);
    return bytes;
  }
  const buffer = (bytes) => c.TF_NewBufferFromString(bytes, bytes.length);

  return {
    s,
    code,
    failed,
    must,
    typeName,
    attrTypeName,
    tensor,
    store,
    dimsOf,
    values,
    show,
    setAttrs,
    written,
    taken,
    buffer,
  };
}
