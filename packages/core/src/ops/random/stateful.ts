import { FLOAT_TYPES, REAL_TYPES, UNKNOWN } from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { invoke } from "../emit.ts";
import { ANY_TYPE, INDEX_TYPE, INDEX_TYPE_OR_INT64, shapeValue } from "../movement/arguments.ts";
import { indexVector } from "../movement/index-tensors.ts";
import { multinomial } from "./distributions.ts";
import { keyedStream, WORDS_PER_BLOCK } from "./philox.ts";
import { checkLimits, KEY_INPUTS, multinomialShape } from "./signatures.ts";
import { blocksFor, reserve, SEED_ATTRS } from "./streams.ts";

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
