// Random ops that give new samples at each call. Each reserves a stretch of its stream, and hands it to a keyed op.
import { device } from "../../runtime/index.ts";
import {
  FLOAT_TYPES,
  MAX_ELEMENTS,
  type PartialShape,
  partialSizeOf,
  REAL_TYPES,
  UNKNOWN,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { hostVector } from "../dynamic/host-rows.ts";
import { concat, invoke, reshape, reshapeLike, shapeOf } from "../emit.ts";
import { ANY_TYPE, INDEX_TYPE, INDEX_TYPE_OR_INT64, joinShapes, shapeValue } from "../movement/arguments.ts";
import { gather, indexVector, sizeBetween, sizeVector } from "../movement/index-tensors.ts";
import { multinomial, RESERVED_WORDS } from "./distributions.ts";
import { gammaGradient } from "./gamma-gradient.ts";
import { keyedStream, WORDS_PER_BLOCK } from "./philox.ts";
import { checkLimits, KEY_INPUTS, multinomialShape } from "./signatures.ts";
import { reserve } from "./streams.ts";

const SEED_ATTRS = { seed: attr.int64(0), seed2: attr.int64(0) };

/** A shape that is still pending counts as the largest there is, so that streams never overlap. */
function countOf(shape: PartialShape): number {
  const size = partialSizeOf(shape);
  return size === UNKNOWN ? MAX_ELEMENTS : size;
}

/** TensorFlow sets aside a whole block for each word that a sample might need. */
function blocksFor(shape: PartialShape): number {
  return countOf(shape) * RESERVED_WORDS;
}

function floatOp(name: string, keyedName: string) {
  return defineOp(name, {
    inputs: { shape: "T" },
    outputs: { output: "dtype" },
    attrs: { ...SEED_ATTRS, dtype: attr.type(FLOAT_TYPES), T: INDEX_TYPE },
    constants: ["shape"],
    shape: ({ shape }) => shapeValue(shape, "shape"),
    run({ shape }, attrs) {
      const { key, counter, alg } = reserve(name, attrs, blocksFor(shape));
      return invoke(keyedName, { shape, key, counter, alg, dtype: attrs.dtype });
    },
    isStateful: true,
    gradient: null,
  });
}

export const RandomUniform = floatOp("RandomUniform", "StatelessRandomUniformV2");
export const RandomStandardNormal = floatOp("RandomStandardNormal", "StatelessRandomNormalV2");
export const TruncatedNormal = floatOp("TruncatedNormal", "StatelessTruncatedNormalV2");

export const RandomUniformInt = defineOp("RandomUniformInt", {
  inputs: { shape: "T", minval: "Tout", maxval: "Tout" },
  outputs: { output: "Tout" },
  attrs: { ...SEED_ATTRS, Tout: INDEX_TYPE, T: INDEX_TYPE },
  constants: ["shape"],
  shape(inputs) {
    checkLimits(inputs);
    return shapeValue(inputs.shape, "shape");
  },
  run({ shape, minval, maxval }, attrs) {
    const stream = reserve("RandomUniformInt", attrs, blocksFor(shape));
    return invoke("StatelessRandomUniformIntV2", { shape: indexVector(shape), ...stream, minval, maxval });
  },
  isStateful: true,
  gradient: null,
});

export const RandomGamma = defineOp("RandomGamma", {
  inputs: { shape: "S", alpha: "T" },
  outputs: { output: "T" },
  attrs: { ...SEED_ATTRS, S: INDEX_TYPE, T: attr.type(["float16", "float32", "float64"]) },
  constants: ["shape"],
  shape: ({ shape, alpha }) => joinShapes(shapeValue(shape, "shape"), alpha.shape),
  run({ shape, alpha }, attrs) {
    const stream = reserve("RandomGamma", attrs, blocksFor(joinShapes(shape, alpha.partialShape)));
    return invoke("StatelessRandomGammaV3", {
      shape: concat([indexVector(shape), shapeOf(alpha)], 0),
      ...stream,
      alpha,
    });
  },
  isStateful: true,
  gradient: (dy, { inputs: { alpha }, output }) => ({ alpha: () => gammaGradient(dy, alpha, output) }),
});

// TensorFlow has no keyed form of this op. A leading underscore is its mark for ops that programs do not call.
const KeyedMultinomial = defineOp("_KeyedMultinomial", {
  inputs: { logits: "T", num_samples: "int32", ...KEY_INPUTS },
  outputs: { output: "output_dtype" },
  attrs: { T: ANY_TYPE, output_dtype: INDEX_TYPE },
  constants: ["num_samples", "alg"],
  shape: multinomialShape,
  lower: ({ logits, key, counter }, { output_dtype }, shape) =>
    multinomial(logits, keyedStream(key, counter), output_dtype, shape),
  gradient: null,
});

export const Multinomial = defineOp("Multinomial", {
  inputs: { logits: "T", num_samples: "int32" },
  outputs: { output: "output_dtype" },
  attrs: { ...SEED_ATTRS, T: attr.type(REAL_TYPES), output_dtype: INDEX_TYPE_OR_INT64 },
  constants: ["num_samples"],
  shape: multinomialShape,
  run({ logits, num_samples: [num_samples] }, attrs) {
    const wholeBlocks = Math.ceil(num_samples / WORDS_PER_BLOCK) * WORDS_PER_BLOCK;
    // Each draw takes two words.
    const reserved = [logits.partialShape?.[0] ?? UNKNOWN, wholeBlocks, 2];
    const stream = reserve("Multinomial", attrs, blocksFor(reserved));
    return invoke(KeyedMultinomial.name, { logits, num_samples, ...stream, output_dtype: attrs.output_dtype });
  },
  isStateful: true,
  gradient: null,
});

// Fisher and Yates's shuffle, whose swaps each depend on the one before.
const ShuffledOrder = defineOp("_ShuffledOrder", {
  inputs: { words: "uint32" },
  outputs: { order: "int32" },
  shape: ({ words }) => words.shape,
  host({ words }) {
    const random = words.data as Uint32Array;
    const order = new Int32Array(random.length).map((_, position) => position);
    for (let position = 0; position < order.length; position++) {
      const other = position + (random[position] % (order.length - position));
      const displaced = order[position];
      order[position] = order[other];
      order[other] = displaced;
    }
    return hostVector("int32", order);
  },
});

export const RandomShuffle = defineOp("RandomShuffle", {
  inputs: { value: "T" },
  outputs: { output: "T" },
  attrs: { ...SEED_ATTRS, T: ANY_TYPE },
  shape: ({ value }) => value.shape,
  run({ value }, attrs) {
    if (countOf(value.partialShape) <= 1) return value;
    const rows = sizeBetween(value, 0, 1);
    const swaps = (typeof rows === "number" ? rows : MAX_ELEMENTS) - 1;
    const stream = reserve("RandomShuffle", attrs, Math.ceil(swaps / WORDS_PER_BLOCK));
    // The words are made where the shuffle reads them, so that nothing waits for the GPU.
    const order = device("CPU", () => {
      const words = invoke("StatelessRandomUniformFullIntV2", {
        shape: sizeVector([rows]),
        ...stream,
        dtype: "uint32",
      });
      return invoke(ShuffledOrder.name, { words });
    });
    return reshapeLike(gather(reshape(value, sizeVector([rows, sizeBetween(value, 1)])), order), value);
  },
  isStateful: true,
  gradient: null,
});
