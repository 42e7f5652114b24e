import {
  bytesOf,
  bytesToByteString,
  ensure,
  type HostData,
  hostTensor,
  indices,
  isOpaque,
  UNKNOWN,
  withRankAtLeast,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { ANY_TYPE, scalarValue } from "../movement/arguments.ts";
import { mapStrings, quoted, stringsOf } from "../strings/elements.ts";
import { fingerprint64 } from "../strings/hash-functions.ts";
import { hash64 } from "../strings/older-hashes.ts";

export const StringToHashBucket = defineOp("StringToHashBucket", {
  inputs: { string_tensor: "string" },
  outputs: { output: "int64" },
  attrs: { num_buckets: attr.int64(undefined, 1) },
  shape: ({ string_tensor }) => string_tensor.shape,
  host: ({ string_tensor }, { num_buckets }) =>
    mapStrings(string_tensor, "int64", (text) => hash64(text) % BigInt(num_buckets)),
  gradient: null,
});

/** Several strings count as the array of their fingerprints. */
function fingerprintOf(elements: HostData): bigint {
  if (!Array.isArray(elements)) return fingerprint64(bytesToByteString(bytesOf(elements)));
  const parts = BigUint64Array.from(elements, fingerprint64);
  return parts.length === 1 ? parts[0] : fingerprintOf(parts);
}

export const Fingerprint = defineOp("Fingerprint", {
  inputs: { data: "T", method: "string" },
  outputs: { fingerprint: "uint8" },
  attrs: { T: ANY_TYPE },
  shape({ data, method }, { T }) {
    ensure(!isOpaque(T), () => `data is ${T}, which has no elements to hash`);
    scalarValue(method, "method");
    return [withRankAtLeast(data.shape, 1, "data")?.[0] ?? UNKNOWN, 8];
  },
  host({ data: { shape, data }, method }) {
    const [name] = stringsOf(method);
    ensure(name === "farmhash64", () => `method is ${quoted(name)}, but must be "farmhash64"`);
    const width = data.length / shape[0];
    const hashes = BigUint64Array.from(indices(shape[0]), (row) =>
      fingerprintOf(data.slice(row * width, (row + 1) * width)),
    );
    return hostTensor("uint8", [shape[0], 8], bytesOf(hashes));
  },
});
