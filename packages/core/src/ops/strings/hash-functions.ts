// The two hashes whose buckets TensorFlow promises never to change: FarmHash's Fingerprint64, and SipHash-2-4.
// Sums and products may run past 64 bits; they are wrapped before any step that looks at the high bits.

export const wrap = (value: bigint) => BigInt.asUintN(64, value);
const rotateRight = (value: bigint, count: bigint) => wrap((wrap(value) >> count) | (value << (64n - count)));
export const shiftMix = (value: bigint) => wrap(value) ^ (wrap(value) >> 47n);

/** Little-endian, and zero past the end. */
function halfWordAt(text: string, at: number): bigint {
  const byte = (offset: number) => text.charCodeAt(at + offset) << (8 * offset);
  return BigInt((byte(0) | byte(1) | byte(2) | byte(3)) >>> 0);
}

export const wordAt = (text: string, at: number) => halfWordAt(text, at) | (halfWordAt(text, at + 4) << 32n);

const K0 = 0xc3a5c85c97cb3127n;
const K1 = 0xb492b66fbe98f273n;
const K2 = 0x9ae16a3b2f90404fn;

function mixPair(first: bigint, second: bigint, factor: bigint): bigint {
  return wrap(shiftMix((second ^ shiftMix((first ^ second) * factor)) * factor) * factor);
}

function fingerprintOfShort(text: string): bigint {
  const { length } = text;
  const factor = K2 + BigInt(2 * length);
  if (length === 0) return K2;
  if (length < 4) {
    const front = BigInt(text.charCodeAt(0) + (text.charCodeAt(length >> 1) << 8));
    const back = BigInt(length + (text.charCodeAt(length - 1) << 2));
    return wrap(shiftMix((front * K2) ^ (back * K0)) * K2);
  }
  if (length < 8) return mixPair(BigInt(length) + (halfWordAt(text, 0) << 3n), halfWordAt(text, length - 4), factor);
  const [front, back] = [wordAt(text, 0) + K2, wordAt(text, length - 8)];
  return mixPair(rotateRight(back, 37n) * factor + front, (rotateRight(front, 25n) + back) * factor, factor);
}

/** For 17 to 64 bytes. */
function fingerprintOfMedium(text: string): bigint {
  const { length } = text;
  const factor = K2 + BigInt(2 * length);
  const round = (a: bigint, b: bigint, c: bigint, d: bigint, salt: bigint) => {
    const sum = rotateRight(a + b, 43n) + rotateRight(c, 30n) + d;
    return [sum, mixPair(sum, a + rotateRight(b + salt, 18n) + c, factor)];
  };
  const back = (distance: number) => wordAt(text, length - distance);
  const first = wordAt(text, 0) * (length <= 32 ? K1 : K2);
  const [sum, hash] = round(first, wordAt(text, 8), back(8) * factor, back(16) * K2, K2);
  if (length <= 32) return hash;
  const [third, fourth] = [wordAt(text, 16) * factor, wordAt(text, 24)];
  return round(third, fourth, (sum + back(32)) * factor, (hash + back(24)) * factor, first)[1];
}

function fingerprintOfLong(text: string): bigint {
  const { length } = text;
  const absorb = (at: number, first: bigint, second: bigint) => {
    const head = first + wordAt(text, at);
    const middle = head + wordAt(text, at + 8) + wordAt(text, at + 16);
    const tail = wordAt(text, at + 24);
    return [wrap(middle + tail), wrap(rotateRight(second + head + tail, 21n) + rotateRight(middle, 44n) + head)];
  };
  let x = 81n * K2 + wordAt(text, 0);
  let y = 81n * K1 + 113n;
  let z = shiftMix(y * K2 + 113n) * K2;
  let [v, w] = [
    [0n, 0n],
    [0n, 0n],
  ];
  const round = (at: number, factor: bigint, weight: bigint) => {
    x = (rotateRight(x + y + v[0] + wordAt(text, at + 8), 37n) * factor) ^ (w[1] * weight);
    y = rotateRight(y + v[1] + wordAt(text, at + 48), 42n) * factor + v[0] * weight + wordAt(text, at + 40);
    z = rotateRight(z + w[0], 33n) * factor;
    [v, w] = [absorb(at, v[1] * factor, x + w[0]), absorb(at + 32, z + w[1], y + wordAt(text, at + 16))];
    [x, z] = [z, x];
  };
  for (let at = 0; at + 64 < length; at += 64) round(at, K1, 1n);
  const factor = K1 + ((z & 0xffn) << 1n);
  w[0] += BigInt((length - 1) & 63);
  v[0] += w[0];
  w[0] += v[0];
  round(length - 64, factor, 9n);
  return mixPair(mixPair(v[0], w[0], factor) + shiftMix(y) * K0 + z, mixPair(v[1], w[1], factor) + x, factor);
}

export function fingerprint64(text: string): bigint {
  if (text.length <= 16) return fingerprintOfShort(text);
  return text.length <= 64 ? fingerprintOfMedium(text) : fingerprintOfLong(text);
}

/** "somepseudorandomlygeneratedbytes". */
const SIP_SEEDS = [0x736f6d6570736575n, 0x646f72616e646f6dn, 0x6c7967656e657261n, 0x7465646279746573n];

export function sipHash(text: string, key: readonly bigint[]): bigint {
  const state = SIP_SEEDS.map((seed, lane) => wrap(seed ^ key[lane % 2]));
  const mix = (sum: number, other: number, turn: bigint) => {
    state[sum] = wrap(state[sum] + state[other]);
    state[other] = rotateRight(state[other], 64n - turn) ^ state[sum];
  };
  const stir = (rounds: number) => {
    for (let round = 0; round < rounds; round++) {
      mix(0, 1, 13n);
      mix(2, 3, 16n);
      state[0] = rotateRight(state[0], 32n);
      mix(2, 1, 17n);
      mix(0, 3, 21n);
      state[2] = rotateRight(state[2], 32n);
    }
  };
  for (let at = 0; at <= text.length; at += 8) {
    const word = wordAt(text, at) | (at + 8 > text.length ? BigInt(text.length & 0xff) << 56n : 0n);
    state[3] ^= word;
    stir(2);
    state[0] ^= word;
  }
  state[2] ^= 0xffn;
  stir(4);
  return state.reduce((hash, lane) => hash ^ lane);
}
