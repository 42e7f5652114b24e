// What the string ops share. Every string here is a byte string, and so must an attr become before it meets one.
import type { TensorInfo } from "../../table/index.ts";
import {
  byteStringToText,
  type DType,
  type Element,
  ensure,
  type HostTensor,
  hostTensor,
  type PartialShape,
} from "../../tensor/index.ts";

/** The entry of an op that turns each string of `input` into one value. */
export const PER_STRING = {
  inputs: { input: "string" },
  shape: ({ input }: { input: TensorInfo }): PartialShape => input.shape,
  gradient: null,
} as const;

export const stringsOf = (tensor: HostTensor): string[] => tensor.data as string[];

export function mapStrings(input: HostTensor, dtype: DType, convert: (text: string) => Element): HostTensor {
  const results = stringsOf(input).map((text) => convert(text));
  return hostTensor(dtype, input.shape, results);
}

export const vectorOf = (dtype: DType, elements: Element[]): HostTensor =>
  hostTensor(dtype, [elements.length], elements);

/** A string as a message shows it. */
export const quoted = (text: string): string => JSON.stringify(byteStringToText(text.slice(0, 80)));

/** ASCII's white space. JavaScript's includes 0xa0, which in UTF-8 is part of a character. */
export const isSpace = (character: string): boolean => character === " " || (character >= "\t" && character <= "\r");

export function strip(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && isSpace(text[start])) start++;
  while (start < end && isSpace(text[end - 1])) end--;
  return text.slice(start, end);
}

/** The rows of a ragged tensor. */
export function splitRows<Item>(values: readonly Item[], splits: ArrayLike<number>, name: string): Item[][] {
  const bounds = Array.from(splits);
  const isOrdered = bounds.every((bound, row) => row === 0 || bound >= bounds[row - 1]);
  ensure(
    isOrdered && bounds[0] === 0 && bounds.at(-1) === values.length,
    () => `${name} is [${bounds.slice(0, 20)}], but must rise from 0 to the number of values, ${values.length}`,
  );
  return bounds.slice(1).map((end, row) => values.slice(bounds[row], end));
}

/** The values and the splits of a ragged tensor. */
export function joinRows(rows: readonly Element[][], dtype: DType, splitType: DType): HostTensor[] {
  const splits = [0];
  for (const { length } of rows) splits.push(splits[splits.length - 1] + length);
  return [vectorOf(dtype, rows.flat()), vectorOf(splitType, splits)];
}
