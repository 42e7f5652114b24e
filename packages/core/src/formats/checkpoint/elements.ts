// A tensor's bytes in a data file. Numbers are stored as they are in memory.
import { BinaryReader, BinaryWriter } from "@bufbuild/protobuf/wire";
import { byteStringToBytes, bytesOf, bytesToByteString } from "../../tensor/index.ts";
import { crc32c, mask } from "./checksum.ts";

/** The checksum of the lengths, which is stored after them, and what it adds to the checksum of the whole. */
function checkLengths(lengths: Uint32Array): { stored: number; checksum: number } {
  const checksum = crc32c(bytesOf(lengths));
  const stored = mask(checksum);
  return { stored, checksum: crc32c(bytesOf(Uint32Array.of(stored)), checksum) };
}

/** Each length as a varint, a checksum of the lengths, and then the strings. */
export function encodeStrings(strings: readonly string[]): { bytes: Uint8Array; checksum: number } {
  const lengths = Uint32Array.from(strings, ({ length }) => length);
  const writer = new BinaryWriter();
  for (const length of lengths) writer.uint32(length);
  const { stored, checksum } = checkLengths(lengths);
  const contents = byteStringToBytes(strings.join(""));
  return { bytes: writer.fixed32(stored).raw(contents).finish(), checksum: crc32c(contents, checksum) };
}

/** `undefined` if the bytes are not `count` strings. */
export function decodeStrings(bytes: Uint8Array, count: number): { strings: string[]; checksum: number } | undefined {
  const reader = new BinaryReader(bytes);
  const lengths = new Uint32Array(count);
  let found: number;
  try {
    for (let at = 0; at < count; at++) lengths[at] = reader.uint32();
    found = reader.fixed32();
  } catch {
    return undefined;
  }
  const { stored, checksum } = checkLengths(lengths);
  let end = reader.pos;
  if (found !== stored || lengths.reduce((sum, length) => sum + length, end) !== bytes.length) return undefined;
  const strings = Array.from(lengths, (length) => {
    end += length;
    return bytesToByteString(bytes.subarray(end - length, end));
  });
  return { strings, checksum: crc32c(bytes.subarray(reader.pos), checksum) };
}
