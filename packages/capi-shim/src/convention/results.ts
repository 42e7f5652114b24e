// Giving C's results: wide integers, views of strings, and lists of strings in the caller's storage.
import { dtypeToCode } from "@eagerflow/core/formats";
import { type DType, ensure } from "@eagerflow/core/tensor";
import { checkArray, checkLength, type Int64, type Out, readBytes, readSize } from "./arguments.ts";

/** A string with its length in bytes. */
export interface TF_StringView {
  readonly data: string;
  readonly len: number;
}

const encoder = new TextEncoder();

export function utf8(text: string): Uint8Array {
  return encoder.encode(text);
}

/** An `int64_t`, which is a number unless that would lose digits. */
export function toInt64(value: Int64): Int64 {
  const wrapped = BigInt.asIntN(64, BigInt(value));
  return Number.isSafeInteger(Number(wrapped)) ? Number(wrapped) : wrapped;
}

/** What TensorFlow adds to a dtype's code for a reference to it. */
const REFERENCE_OFFSET = 100;

export function typeCodeOf(dtype: DType, isReference: boolean): number {
  return dtypeToCode(dtype) + (isReference ? REFERENCE_OFFSET : 0);
}

export function stringView(data: string): TF_StringView {
  return { data, len: utf8(data).length };
}

/** Writes as many of `items` as there is room for, and gives that number. */
export function writeItems<Item>(target: Out<Item> | null, room: number, items: ArrayLike<Item>): number {
  const count = Math.min(readSize(room), items.length);
  if (count > 0 && ArrayBuffer.isView(checkArray(target))) checkLength(count, (target as Out<Item>).length, "items");
  const isWide = target instanceof BigInt64Array;
  for (let index = 0; index < count; index++) {
    (target as Out<unknown>)[index] = isWide ? BigInt(items[index] as Int64) : items[index];
  }
  return count;
}

/** Sets a `T*` that takes one value. */
export function writeOne<Item>(target: Out<Item>, item: Item): void {
  writeItems(target, 1, [item]);
}

/** Where a list of strings goes: each of `values` becomes a view of `storage`. */
export type StringListTarget = [
  values: Out<Uint8Array | null> | null,
  lengths: Out<number> | null,
  max_values: number,
  storage: Uint8Array | null,
  storage_size: number,
];

export function writeStrings(
  texts: readonly (string | Uint8Array)[],
  ...[values, lengths, room, storage, size]: StringListTarget
): void {
  const memory = readBytes(storage, size);
  const items = texts.slice(0, readSize(room)).map((text) => (typeof text === "string" ? utf8(text) : text));
  const sizes = items.map(({ length }) => length);
  writeItems(lengths, room, sizes);
  let end = 0;
  for (const [index, item] of items.entries()) {
    ensure(end + item.length <= memory.length, () => `${size} bytes of storage are too few for the strings`);
    memory.set(item, end);
    checkArray(values as Out<Uint8Array>)[index] = memory.subarray(end, end + item.length);
    end += item.length;
  }
}
