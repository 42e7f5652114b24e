// Philox 4x32-10 (Salmon et al., "Parallel random numbers: as easy as 1, 2, 3", 2011): a keyed permutation that turns
// each 128-bit counter into a block of four random words.
import { generate, type LazyTensor, Scalar } from "../../ir/index.ts";

const ROUNDS = 10;
const MULTIPLIERS = [0xd2511f53, 0xcd9e8d57];
const KEY_STEPS = [0x9e3779b9, 0xbb67ae85];
/** The fixed key under which TensorFlow scrambles a stateless seed. */
const SEED_KEY = [0x3ec8f720, 0x02461e29];

export const WORDS_PER_BLOCK = 4;

/** Two words of key and four of counter, each low word first. */
export interface Stream {
  readonly key: readonly Scalar[];
  readonly counter: readonly Scalar[];
}

const word = (value: number): Scalar => Scalar.of("uint32", value);

function philox(stream: Stream): Scalar[] {
  let { key } = stream;
  let [a, b, c, d] = stream.counter;
  for (let round = 0; round < ROUNDS; round++) {
    [a, b, c, d] = [
      c.mulHigh(MULTIPLIERS[1]).xor(b).xor(key[0]),
      c.mul(MULTIPLIERS[1]),
      a.mulHigh(MULTIPLIERS[0]).xor(d).xor(key[1]),
      a.mul(MULTIPLIERS[0]),
    ];
    key = key.map((half, position) => half.add(KEY_STEPS[position]));
  }
  return [a, b, c, d];
}

/** `stream` after `count * 2 ** shift` blocks, where `count` is a nonnegative int32. */
export function skip({ key, counter }: Stream, count: Scalar, shift = 0): Stream {
  const blocks = count.convert("uint32");
  let carry = shift === 0 ? blocks : blocks.shiftLeft(shift);
  const advanced = counter.map((part, position) => {
    const sum = part.add(carry);
    carry = sum.less(part).convert("uint32");
    if (position === 0 && shift > 0) carry = carry.add(blocks.shiftRight(32 - shift));
    return sum;
  });
  return { key, counter: advanced };
}

export function blockAt(stream: Stream, index: Scalar): Scalar[] {
  return philox(skip(stream, index));
}

/** The two words of each of the first `count` integers in a vector. An int32 is sign-extended. */
function wordsOf(integers: LazyTensor, count: number): Scalar[] {
  return Array.from({ length: count }).flatMap((_, position) => {
    const value = integers.at([position]);
    return [value.convert("uint32"), value.shiftRight(31).shiftRight(1).convert("uint32")];
  });
}

export function joinWords(low: Scalar, high: Scalar): Scalar {
  return high.convert("uint64").shiftLeft(32).or(low.convert("uint64"));
}

/** The one of `choices` at `index`. */
export function choose(index: Scalar, choices: readonly Scalar[]): Scalar {
  return choices.reduce((others, choice, position) => index.equal(position).select(choice, others));
}

export function keyedStream(key: LazyTensor, counter: LazyTensor): Stream {
  return { key: wordsOf(key, 1), counter: wordsOf(counter, 2) };
}

export function seededStream(seed: LazyTensor): Stream {
  const scrambled = philox({ key: SEED_KEY.map(word), counter: wordsOf(seed, 2) });
  const stored = generate([WORDS_PER_BLOCK], "uint32", ([index]) => choose(index, scrambled)).stored();
  return { key: [stored.at([0]), stored.at([1])], counter: [word(0), word(0), stored.at([2]), stored.at([3])] };
}
