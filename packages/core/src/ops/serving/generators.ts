// The state of `tf.random.Generator`: a variable with a 128-bit counter and a key, for the stateless random ops.
import { fromHost, VariableState } from "../../runtime/index.ts";
import { ensure, formatShape, hostTensor } from "../../tensor/index.ts";
import { defineOp } from "../define.ts";
import { scalarValue } from "../movement/arguments.ts";
import { checkAlgorithm, PHILOX } from "../random/signatures.ts";

const STATE_WORDS = 3;
/** How far TensorFlow moves the counter for each number that is to be drawn. */
const COUNTS_PER_NUMBER = 256n;

export const StatelessRandomGetAlg = defineOp("StatelessRandomGetAlg", {
  inputs: {},
  outputs: { alg: "int32" },
  shape: () => [],
  host: () => hostTensor("int32", [], [PHILOX]),
});

export const RngReadAndSkip = defineOp("RngReadAndSkip", {
  inputs: { resource: "resource", alg: "int32", delta: "uint64" },
  outputs: { value: "int64" },
  sizedBy: ["alg"],
  shape({ alg, delta }) {
    checkAlgorithm(alg);
    scalarValue(delta, "delta");
    return [STATE_WORDS];
  },
  isStateful: true,
  *steps({ resource, delta }) {
    const variable = VariableState.of(resource);
    const current = variable.current("int64").share();
    yield* [current, delta];
    const { shape, data } = current.readSync(true);
    ensure(
      shape.length === 1 && shape[0] >= STATE_WORDS,
      () => `the variable has shape ${formatShape(shape)}, but must be a vector of at least ${STATE_WORDS}`,
    );
    const words = data as BigInt64Array;
    const before = words.slice(0, STATE_WORDS);
    const skipped = BigInt.asUintN(64, (delta.readSync().data[0] as bigint) * COUNTS_PER_NUMBER);
    const counter = (words[1] << 64n) + BigInt.asUintN(64, words[0]) + skipped;
    words.set([counter, counter >> 64n]);
    variable.assign(fromHost({ dtype: "int64", shape, data }));
    return [fromHost(hostTensor("int64", [STATE_WORDS], before))];
  },
});
