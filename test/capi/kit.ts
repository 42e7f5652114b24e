// What every scenario receives as its third argument: shorthands written on top of the C API.
import type * as capi from "eagerflow/capi";
import { encode, pick } from "./wire.ts";

export type Library = typeof capi;
type Handle = capi.TFE_TensorHandle;
/** `true`, `3` and `"text"` stand for themselves; the rest are `{ type }`, `{ float }`, `{ ints }` and so on. */
type Attrs = Record<string, boolean | number | string | object>;
type Dimensions = number[] | null;

const ARRAYS = {
  FLOAT: Float32Array,
  DOUBLE: Float64Array,
  INT8: Int8Array,
  INT16: Int16Array,
  INT32: Int32Array,
  INT64: BigInt64Array,
  UINT8: Uint8Array,
  BOOL: Uint8Array,
  COMPLEX64: Float32Array,
  HALF: Uint16Array,
} as const;
const CODES = `OK CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND ALREADY_EXISTS PERMISSION_DENIED
  RESOURCE_EXHAUSTED FAILED_PRECONDITION ABORTED OUT_OF_RANGE UNIMPLEMENTED INTERNAL UNAVAILABLE DATA_LOSS
  UNAUTHENTICATED`.split(/\s+/);
const ATTR_TYPES = ["STRING", "INT", "FLOAT", "BOOL", "TYPE", "SHAPE", "TENSOR", "PLACEHOLDER", "FUNC"];
const TSTRING_SIZE = 24;

const utf8 = (source: string) => new TextEncoder().encode(source);
const text = (bytes: Uint8Array) => new TextDecoder().decode(bytes);
const fill = (count: number, value: unknown = null) => Array(count).fill(value);
const cpu = (index: number) => `/job:localhost/replica:0/task:0/device:CPU:${index}`;

function shapeOf(values: unknown): number[] {
  return Array.isArray(values) ? [values.length, ...shapeOf(values[0])] : [];
}

function showElement(value: unknown): unknown {
  if (typeof value === "string") return JSON.stringify(value);
  return typeof value === "number" && !Number.isInteger(value) ? Number(value.toPrecision(4)) : value;
}

export function makeKit(c: Library) {
  const s = c.TF_NewStatus();
  let current: capi.TFE_Context;

  /** The name of the status's code. Reading clears it, as not every C function resets a status on success. */
  function code(): string {
    const name = CODES[c.TF_GetCode(s)];
    c.TF_SetStatus(s, c.TF_OK, "");
    return name;
  }
  const failed = () => c.TF_GetCode(s) !== c.TF_OK;
  function must<Result>(result: Result): NonNullable<Result> {
    if (failed()) throw new Error(c.TF_Message(s));
    return result as NonNullable<Result>;
  }

  const arrayName = (dtype: number) =>
    (Object.keys(ARRAYS) as (keyof typeof ARRAYS)[]).find((name) => c[`TF_${name}`] === dtype) as keyof typeof ARRAYS;

  function tensor(values: unknown, dtype: number = c.TF_FLOAT, dims = shapeOf(values)): capi.TF_Tensor {
    const flat = [values].flat(Number.POSITIVE_INFINITY);
    if (dtype === c.TF_STRING) {
      const strings = c.TF_AllocateTensor(dtype, dims, dims.length, TSTRING_SIZE * flat.length) as capi.TF_Tensor;
      for (const [index, cell] of c.TF_TensorData<capi.TF_TString[]>(strings).entries()) {
        const item = flat[index] as string | Uint8Array;
        const bytes = typeof item === "string" ? utf8(item) : item;
        c.TF_StringInit(cell);
        c.TF_StringCopy(cell, bytes, bytes.length);
      }
      return strings;
    }
    const data = new ARRAYS[arrayName(dtype)](flat.length);
    for (const [index, item] of flat.entries())
      data[index] = dtype === c.TF_INT64 ? BigInt(item as number) : Number(item);
    const numbers = c.TF_AllocateTensor(dtype, dims, dims.length, data.byteLength) as capi.TF_Tensor;
    c.TF_TensorData(numbers).set(new Uint8Array(data.buffer));
    return numbers;
  }
  const dimsOf = (t: capi.TF_Tensor) => fill(c.TF_NumDims(t)).map((_, axis) => c.TF_Dim(t, axis));
  function show(t: capi.TF_Tensor): string {
    const dtype = c.TF_TensorType(t);
    const isString = dtype === c.TF_STRING;
    const values = isString
      ? c.TF_TensorData<capi.TF_TString[]>(t).map((cell) => text(c.TF_StringGetDataPointer(cell)))
      : [...Reflect.construct(ARRAYS[arrayName(dtype)], [c.TF_TensorData(t).slice().buffer])];
    return `${isString ? "STRING" : arrayName(dtype)}[${dimsOf(t)}]{${values.map(showElement).join(" ")}}`;
  }

  function setAttr(target: capi.TFE_Op, name: string, attr: Attrs[string]): void {
    const rank = (dims: Dimensions) => dims?.length ?? -1;
    const size = (item: string) => utf8(item).length;
    const setters: Record<string, (value: never) => void> = {
      boolean: (value: boolean) => c.TFE_OpSetAttrBool(target, name, value),
      number: (value: number) => c.TFE_OpSetAttrInt(target, name, value),
      string: (value: string) => c.TFE_OpSetAttrString(target, name, value, size(value)),
      float: (value: number) => c.TFE_OpSetAttrFloat(target, name, value),
      type: (value: number) => c.TFE_OpSetAttrType(target, name, value),
      tensor: (value: capi.TF_Tensor) => c.TFE_OpSetAttrTensor(target, name, value, s),
      shape: (value: Dimensions) => c.TFE_OpSetAttrShape(target, name, value, rank(value), s),
      func: (value: string) => c.TFE_OpSetAttrFunctionName(target, name, value, size(value)),
      ints: (list: number[]) => c.TFE_OpSetAttrIntList(target, name, list, list.length),
      floats: (list: number[]) => c.TFE_OpSetAttrFloatList(target, name, list, list.length),
      bools: (list: number[]) => c.TFE_OpSetAttrBoolList(target, name, list, list.length),
      types: (list: number[]) => c.TFE_OpSetAttrTypeList(target, name, list, list.length),
      strings: (list: string[]) => c.TFE_OpSetAttrStringList(target, name, list, list.map(size), list.length),
      shapes: (list: Dimensions[]) => c.TFE_OpSetAttrShapeList(target, name, list, list.map(rank), list.length, s),
    };
    const [kind, value] = typeof attr === "object" ? Object.entries(attr)[0] : [typeof attr, attr];
    setters[kind](value as never);
  }

  /** The other shorthands use the context that was made last. */
  async function context({ async = false, cpus = 1 } = {}): Promise<capi.TFE_Context> {
    const options = c.TFE_NewContextOptions();
    c.TFE_ContextOptionsSetAsync(options, async);
    if (cpus > 1) {
      const deviceCount = encode([
        [1, "CPU"],
        [2, cpus],
      ]);
      const config = encode([[1, deviceCount]]);
      c.TFE_ContextOptionsSetConfig(options, config, config.length, s);
    }
    current = must(await c.TFE_NewContext(options, s));
    c.TFE_DeleteContextOptions(options);
    return current;
  }
  function handle(...args: Parameters<typeof tensor>): Handle {
    const source = tensor(...args);
    const made = must(c.TFE_NewTensorHandle(source, s));
    c.TF_DeleteTensor(source);
    return made;
  }
  /** A handle's value, or the code that resolving it gave. */
  async function read(h: Handle): Promise<string> {
    const resolved = await c.TFE_TensorHandleResolve(h, s);
    if (resolved === null) return code();
    const shown = show(resolved);
    c.TF_DeleteTensor(resolved);
    return shown;
  }
  /** An input that is an array is added as a list. */
  function op(name: string, inputs: (Handle | Handle[])[] = [], attrs: Attrs = {}, device = cpu(0)): capi.TFE_Op {
    const made = must(c.TFE_NewOp(current, name, s));
    must(c.TFE_OpSetDevice(made, device, s));
    for (const input of inputs) {
      must(
        Array.isArray(input) ? c.TFE_OpAddInputList(made, input, input.length, s) : c.TFE_OpAddInput(made, input, s),
      );
    }
    for (const [attrName, attr] of Object.entries(attrs)) setAttr(made, attrName, attr);
    return made;
  }
  /** Executes and deletes an op. Gives its outputs, or null with the failure left in `s`. */
  function execute(built: capi.TFE_Op): Handle[] | null {
    const outputs = fill(8);
    const count = [outputs.length];
    c.TFE_Execute(built, outputs, count, s);
    c.TFE_DeleteOp(built);
    return failed() ? null : outputs.slice(0, count[0]);
  }
  const run = (...args: Parameters<typeof op>) => must(execute(op(...args)))[0];
  /** An op's outputs, or its code, whether executing or reading reported it. */
  async function outcome(built: capi.TFE_Op): Promise<string> {
    const outputs = execute(built);
    if (outputs === null) return code();
    const shown = [];
    for (const output of outputs) {
      shown.push(await read(output));
      c.TFE_DeleteTensorHandle(output);
    }
    return shown.join(" ");
  }
  /** The bytes that `write` puts in a fresh buffer. */
  function written(write: (buffer: capi.TF_Buffer) => void): Uint8Array {
    const buffer = c.TF_NewBuffer();
    write(buffer);
    const bytes = Uint8Array.from(buffer.data?.subarray(0, buffer.length) ?? []);
    c.TF_DeleteBuffer(buffer);
    return bytes;
  }

  return {
    ...{ s, cpu, code, text, fill, encode, pick, tensor, dimsOf, show },
    ...{ context, handle, read, op, execute, run, outcome, written },
    attrTypeName: (type: number) => ATTR_TYPES[type],
    texts: (...args: Parameters<typeof pick>) => (pick(...args) as Uint8Array[]).map(text),
    result: (...args: Parameters<typeof op>) => outcome(op(...args)),
    buffer: (bytes: Uint8Array | string) => c.TF_NewBufferFromString(bytes, bytes.length),
    variable: (name: string, type: number, shape: number[]) =>
      run("VarHandleOp", [], { dtype: { type }, shape: { shape }, shared_name: name }),
  };
}
