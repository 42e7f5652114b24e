// Giving C's results: wide integers, views of strings, and lists of strings in the caller's storage.
import { ensure } from "@eagerflow/core/tensor";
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

export function stringView(data: string): TF_StringView {
  return { data, len: utf8(data).length };
}

/** Writes as many of `items` as there is room for. */
export function writeItems<Item>(target: Out<Item> | null, room: number, items: readonly Item[]): void {
  const list = checkArray(target ?? []) as Out<Item | bigint>;
  const count = checkLength(Math.min(readSize(room), items.length), list.length, "items");
  for (let index = 0; index < count; index++) {
    list[index] = list instanceof BigInt64Array ? BigInt(items[index] as Int64) : items[index];
  }
}

/** Where a list of strings goes: each of `values` becomes a view of `storage`. */
export type StringListTarget = [
  values: Out<Uint8Array | null>,
  lengths: Out<number>,
  max_values: number,
  storage: Uint8Array | null,
  storage_size: number,
];

export function writeStrings(
  texts: readonly string[],
  ...[values, lengths, room, storage, size]: StringListTarget
): void {
  const memory = readBytes(storage, size);
  const items = texts.slice(0, readSize(room)).map(utf8);
  const sizes = items.map(({ length }) => length);
  writeItems(lengths, room, sizes);
  let end = 0;
  for (const [index, item] of items.entries()) {
    ensure(end + item.length <= memory.length, () => `${size} bytes of storage are too few for the strings`);
    memory.set(item, end);
    checkArray(values)[index] = memory.subarray(end, end + item.length);
    end += item.length;
  }
}
