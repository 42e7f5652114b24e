import { ensure } from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { mapStrings, PER_STRING } from "./elements.ts";
import { fingerprint64, sipHash } from "./hash-functions.ts";

export const StringToHashBucketFast = defineOp("StringToHashBucketFast", {
  ...PER_STRING,
  outputs: { output: "int64" },
  attrs: { num_buckets: attr.int64(undefined, 1) },
  host: ({ input }, { num_buckets }) => mapStrings(input, "int64", (text) => fingerprint64(text) % BigInt(num_buckets)),
});

export const StringToHashBucketStrong = defineOp("StringToHashBucketStrong", {
  ...PER_STRING,
  outputs: { output: "int64" },
  attrs: { num_buckets: attr.int64(undefined, 1), key: attr.int64s() },
  shape: ({ input }, { key }) => {
    ensure(key.length === 2, () => `attr key has ${key.length} values, but must have 2`);
    return input.shape;
  },
  host: ({ input }, { num_buckets, key }) =>
    mapStrings(input, "int64", (text) => sipHash(text, key.map(BigInt)) % BigInt(num_buckets)),
});
