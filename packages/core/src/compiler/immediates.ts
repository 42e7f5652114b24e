// Scalars and offsets that reach kernels as parameters, so that they need no buffer and change no plan.
import { fill, generate, type LazyTensor, parameter, Scalar, type ScalarType, scalarTypeOf } from "../ir/index.ts";
import { decodeNumbers, type HostData, indices, partCount, type StorageType, storageTypeOf } from "../tensor/index.ts";
import type { StaticType } from "./program.ts";

export function wordCount(type: ScalarType): number {
  return type.endsWith("64") ? 2 : 1;
}

/** 32-bit words that can be written as any scalar type. A 64-bit value starts at an even word. */
export class Words {
  readonly words: Uint32Array;
  readonly #floats: Float32Array;

  constructor(count: number) {
    this.words = new Uint32Array(count);
    this.#floats = new Float32Array(this.words.buffer);
  }

  set(type: ScalarType, word: number, value: number | bigint): void {
    const { buffer } = this.words;
    if (type === "float32") this.#floats[word] = value as number;
    else if (type === "float64") new Float64Array(buffer, 4 * word, 1)[0] = value as number;
    else if (typeof value === "bigint") new BigInt64Array(buffer, 4 * word, 1)[0] = value;
    else this.words[word] = value;
  }
}

/** Hands out words in order. */
export class WordCounter {
  count = 0;

  take(type: ScalarType): number {
    const width = wordCount(type);
    this.count = (Math.ceil(this.count / width) + 1) * width;
    return this.count - width;
  }
}

/** Where each of a plan's immediates lies among its words. */
export class ImmediateLayout {
  readonly slots: number[] = [];
  readonly #places: { readonly dtype: StorageType; readonly type: ScalarType; readonly words: number[] }[] = [];
  readonly #counter = new WordCounter();
  #words: Words | undefined;

  /** A flat tensor whose elements are new parameters. */
  declare(slot: number, { dtype, size }: StaticType): LazyTensor {
    if (size === 0) return fill([0], dtype, 0);
    const storage = storageTypeOf(dtype);
    const type = scalarTypeOf(storage);
    const parts = partCount(dtype);
    const words = indices(size * parts).map(() => this.#counter.take(type));
    this.slots.push(slot);
    this.#places.push({ dtype: storage, type, words });
    const stored = words.map((word) => parameter(type, word));
    const elements = indices(size).map(
      (at) => new Scalar(stored[at * parts], parts === 2 ? stored[2 * at + 1] : undefined),
    );
    return generate([size], dtype, ([position]) =>
      elements.reduce((otherwise, element, at) => position.equal(at).select(element, otherwise)),
    );
  }

  /** The words for `values`, which are in the order of `slots`. They last until the next call. */
  encode(values: readonly HostData[]): Uint32Array {
    this.#words ??= new Words(this.#counter.count);
    for (let position = 0; position < values.length; position++) {
      const { dtype, type, words } = this.#places[position];
      const data = values[position];
      const numbers = dtype === "float16" || dtype === "bfloat16" ? decodeNumbers({ dtype, data }) : data;
      for (let at = 0; at < words.length; at++) this.#words.set(type, words[at], numbers[at] as number | bigint);
    }
    return this.#words.words;
  }
}
