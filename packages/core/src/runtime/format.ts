import { DTYPES, type HostTensor, indices, sizeOf, stridesOf } from "../tensor/index.ts";
import { toElements } from "./elements.ts";

/** Past this many elements, each long dimension shows only its ends. */
const FULL_SIZE = 200;
const END_LENGTH = 3;
/** A tensor of high rank has many ends, so its outer dimensions show only their first item until this many are left. */
const MAX_SHOWN = 1000;
const MAX_STRING_LENGTH = 100;
const SIGNIFICANT_DIGITS = { 2: 4, 4: 7, 8: 15, 16: 15 } as Record<number, number>;

function elementFormatter({ dtype, data }: HostTensor): (position: number) => string {
  const at = (position: number) => toElements({ dtype, shape: [], data: data.slice(position, position + 1) })[0];
  const { kind, bytes } = DTYPES[dtype];
  const digits = SIGNIFICANT_DIGITS[kind === "complex" ? bytes / 2 : bytes];
  const float = (position: number) => String(Number((at(position) as number).toPrecision(digits)));
  if (kind === "float") return float;
  if (kind === "complex") return (position) => `${float(2 * position)}+${float(2 * position + 1)}j`.replace("+-", "-");
  if (kind === "bool") return (position) => String(at(position) !== 0);
  return (position) => {
    const text = String(at(position));
    if (kind !== "string") return text;
    return JSON.stringify(text.slice(0, MAX_STRING_LENGTH)) + (text.length > MAX_STRING_LENGTH ? "..." : "");
  };
}

function countOf(shown: readonly (number | undefined)[][]): number {
  return sizeOf(shown.map((items) => items.filter((index) => index !== undefined).length));
}

/** The elements in nested brackets, with their columns aligned. */
export function formatElements(tensor: HostTensor): string {
  const { shape } = tensor;
  if (sizeOf(shape) === 0) return "[]";
  const format = elementFormatter(tensor);
  const strides = stridesOf(shape);
  const shown = shape.map((extent) => {
    if (sizeOf(shape) <= FULL_SIZE || extent <= 2 * END_LENGTH) return indices(extent);
    return [...indices(END_LENGTH), undefined, ...indices(END_LENGTH).map((index) => extent - END_LENGTH + index)];
  });
  for (let axis = 0; countOf(shown) > MAX_SHOWN && axis < shape.length; axis++) {
    if (shape[axis] > 1) shown[axis] = [0, undefined];
  }
  let width = 0;
  const render = (axis: number, start: number): string => {
    if (axis === shape.length) {
      const text = format(start);
      width = Math.max(width, text.length);
      return shape.length > 1 ? text.padStart(width) : text;
    }
    const items = shown[axis].map((index) =>
      index === undefined ? "..." : render(axis + 1, start + index * strides[axis]),
    );
    const breaks = "\n".repeat(shape.length - 1 - axis);
    return `[${items.join(`,${breaks}${" ".repeat(breaks ? axis + 1 : 1)}`)}]`;
  };
  // The first pass only finds the width.
  render(0, 0);
  return render(0, 0);
}
