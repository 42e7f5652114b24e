// Stateful random ops that are built on rare ones, and so load with them.
import { device } from "../../runtime/index.ts";
import { MAX_ELEMENTS } from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { hostVector } from "../dynamic/host-rows.ts";
import { concat, invoke, reshape, reshapeLike, shapeOf } from "../emit.ts";
import { ANY_TYPE, INDEX_TYPE, joinShapes, shapeValue } from "../movement/arguments.ts";
import { gather, indexVector, sizeBetween, sizeVector } from "../movement/index-tensors.ts";
import { gammaGradient } from "./gamma-gradient.ts";
import { WORDS_PER_BLOCK } from "./philox.ts";
import { blocksFor, countOf, reserve, SEED_ATTRS } from "./streams.ts";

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
