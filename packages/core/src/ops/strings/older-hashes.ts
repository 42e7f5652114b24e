// TensorFlow's own 64-bit hashes, which tables, feature crosses and old hash buckets depend on.
import { shiftMix, wordAt, wrap } from "./hash-functions.ts";

const FACTOR = 0xc6a4a7935bd1e995n;
const SEED = 0xdecafcaffen;

const scramble = (word: bigint) => shiftMix(word * FACTOR) * FACTOR;

/** MurmurHash64A. */
export function hash64(text: string): bigint {
  let hash = SEED ^ (BigInt(text.length) * FACTOR);
  for (let at = 0; at < text.length; at += 8) {
    const word = wordAt(text, at);
    hash = wrap((hash ^ (at + 8 <= text.length ? scramble(word) : word)) * FACTOR);
  }
  return shiftMix(shiftMix(hash) * FACTOR);
}

export function combineHashes(first: bigint, second: bigint): bigint {
  return wrap(first ^ (second + 0x9e3779b97f4a7800n + (first << 10n) + (first >> 4n)));
}

/** The fingerprint of two fingerprints in a row. */
export function joinFingerprints(first: bigint, second: bigint): bigint {
  return shiftMix(shiftMix((first ^ FACTOR ^ scramble(second)) * FACTOR) * FACTOR);
}
