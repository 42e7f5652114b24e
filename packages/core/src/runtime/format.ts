import { DTYPES, type HostTensor, indices, sizeOf, stridesOf } from "../tensor/index.ts";
import { toElements } from "./elements.ts";

/** Past this many elements, each long dimension shows only its ends. */
const FULL_SIZE = 200;
const END_LENGTH = 3;
const SIGNIFICANT_DIGITS = { 2: 4, 4: 7, 8: 15, 16: 15 } as Record<number, number>;

function elementFormatter(tensor: HostTensor): (position: number) => string {
  const elements = toElements(tensor);
  const { kind, bytes } = DTYPES[tensor.dtype];
  const digits = SIGNIFICANT_DIGITS[kind === "complex" ? bytes / 2 : bytes];
  const float = (position: number) => String(Number((elements[position] as number).toPrecision(digits)));
  if (kind === "float") return float;
  if (kind === "complex") return (position) => `${float(2 * position)}+${float(2 * position + 1)}j`.replace("+-", "-");
  if (kind === "bool") return (position) => String(elements[position] !== 0);
  return (position) => (kind === "string" ? JSON.stringify(elements[position]) : String(elements[position]));
}

/** The elements in nested brackets, with their columns aligned. */
export function formatElements(tensor: HostTensor): string {
  const { shape } = tensor;
  const format = elementFormatter(tensor);
  const strides = stridesOf(shape);
  const shown = shape.map((extent) => {
    if (sizeOf(shape) <= FULL_SIZE || extent <= 2 * END_LENGTH) return indices(extent);
    return [...indices(END_LENGTH), undefined, ...indices(END_LENGTH).map((index) => extent - END_LENGTH + index)];
  });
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
