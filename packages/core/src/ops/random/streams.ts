// Where each stateful random op has got to. As in TensorFlow, calls with the same op and attrs continue one stream.
import { currentContext, fromHost, type Tensor } from "../../runtime/index.ts";
import { hostTensor } from "../../tensor/index.ts";
import { PHILOX } from "./signatures.ts";

/** A program that seeds every call anew must not grow for ever. The stream that was idle longest starts again. */
const MAX_STREAMS = 65_536;

interface Position {
  readonly key: bigint;
  /** All 128 bits. */
  counter: bigint;
}

type Seeds = Readonly<Record<"seed" | "seed2", number | bigint>>;

function createPositions(): Map<string, Position> {
  return new Map();
}

function startOf({ seed, seed2 }: Seeds): Position {
  const isSeeded = Number(seed) !== 0 || Number(seed2) !== 0;
  const [key, high] = isSeeded ? [BigInt(seed), BigInt(seed2)] : crypto.getRandomValues(new BigUint64Array(2));
  return { key, counter: high << 64n };
}

/** The inputs of a keyed op that draws from the next `blocks` blocks of the stream of op `name`. */
export function reserve(name: string, attrs: Seeds, blocks: number): { key: Tensor; counter: Tensor; alg: number } {
  const positions = currentContext().caches.obtain(createPositions, createPositions);
  const identity = `${name} ${Object.values(attrs)}`;
  const position = positions.get(identity) ?? startOf(attrs);
  positions.delete(identity);
  positions.set(identity, position);
  if (positions.size > MAX_STREAMS) positions.delete(positions.keys().next().value as string);
  const { key, counter } = position;
  position.counter += BigInt(blocks);
  return {
    key: fromHost(hostTensor("uint64", [1], [key])),
    counter: fromHost(hostTensor("uint64", [2], [counter, counter >> 64n])),
    alg: PHILOX,
  };
}
