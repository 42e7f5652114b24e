// Stored data as users see it: typed arrays, nested arrays and text.
import { Float16Array as Float16Ponyfill } from "@petamoriken/float16";
import {
  byteStringToText,
  decodeNumbers,
  type HostTensor,
  isComplex,
  type Shape,
  type TypedArray,
} from "../tensor/index.ts";

/** What `data()` gives. A `float16` tensor gives a `Float16Array`. */
export type TensorData = TypedArray | Float16Ponyfill | string[];

export type NestedArray = number | bigint | string | NestedArray[];

const HostFloat16Array = (globalThis as { Float16Array?: typeof Float16Ponyfill }).Float16Array ?? Float16Ponyfill;

/** `tensor.data` must be the caller's own copy. */
export function toTensorData(tensor: HostTensor): TensorData {
  const { dtype, data } = tensor;
  if (Array.isArray(data)) return data.map(byteStringToText);
  if (dtype === "float16") return new HostFloat16Array(data.buffer as ArrayBuffer, data.byteOffset, data.length);
  return dtype === "bfloat16" ? decodeNumbers(tensor) : data;
}

/** One JavaScript value for each stored one. */
export function toElements(tensor: HostTensor): ArrayLike<number | bigint | string> {
  const { dtype, data } = tensor;
  if (Array.isArray(data)) return data.map(byteStringToText);
  return dtype.endsWith("float16") ? decodeNumbers(tensor) : data;
}

/** As in TensorFlow.js, the parts of complex numbers are interleaved along the last dimension. */
export function toNestedArray(tensor: HostTensor): NestedArray {
  const elements = toElements(tensor);
  const given = tensor.shape;
  const shape: Shape = isComplex(tensor.dtype) ? [...given.slice(0, -1), 2 * (given.at(-1) ?? 1)] : given;
  if (shape.length === 0) return elements[0];
  let position = 0;
  const build = (axis: number): NestedArray[] => {
    const items: NestedArray[] = [];
    const isInnermost = axis === shape.length - 1;
    for (let index = 0; index < shape[axis]; index++) items.push(isInnermost ? elements[position++] : build(axis + 1));
    return items;
  };
  return build(0);
}
