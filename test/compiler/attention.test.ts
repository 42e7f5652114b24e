// Attention without its scores, against the interpreter with them. Blocks are made tiny, so that small cases have many.
import process from "node:process";
import { ambient, Context, currentDevice } from "@eagerflow/core/runtime";
import { InterpreterBackend } from "@eagerflow/kernels-cpu";
import * as tf from "eagerflow";
import fc from "fast-check";
import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { Engine } from "../../packages/core/src/runtime/engine.ts";
import { openAtDefaultLimits } from "../gpu/adapters.ts";
import { counted, devices, hasGpu, useDevice } from "../support/index.ts";
import { made } from "./made.ts";
import { peakBytes } from "./peak-bytes.ts";

const oracle = new Context({}, new Engine(new InterpreterBackend()));
oracle.defaultDevice.engine.compiler.blockSize = Number.POSITIVE_INFINITY;

const scoresOf = (q, k) => tf.matMul(q, k, false, true).mul(0.4);
const plain = (q, k, v) => scoresOf(q, k).softmax().matMul(v);
const isEarlier = (q, k) =>
  tf
    .range(0, q.shape.at(-2))
    .expandDims(1)
    .greaterEqual(tf.range(0, k.shape.at(-2)));
const causal = (q, k, v) => tf.where(isEarlier(q, k), scoresOf(q, k), -Infinity).softmax().matMul(v);
const shifted = (scores) => scores.sub(scores.max(-1, true)).exp();

function counting(q, k, v) {
  const ones = tf.ones([1, q.shape.at(-2), k.shape.at(-2)], "int32");
  return tf
    .where(ones.cumsum(1).greaterEqual(ones.cumsum(2)), scoresOf(q, k), -1e9)
    .softmax()
    .matMul(v);
}

function dropped(q, k, v) {
  const weights = scoresOf(q, k).softmax();
  const noise = tf.raw.StatelessRandomUniform({ shape: weights.shape, seed: [1, 2], dtype: "float32" });
  return tf.where(noise.greater(0.25), weights.div(0.75), 0).matMul(v);
}

/** Each takes `[batch, heads, length, depth]`. The flag says whether the GPU's forward pass is one kernel. */
const SPELLINGS = [
  ["plain", plain, true],
  ["causal", causal, true],
  [
    "a padding mask",
    (q, k, v) =>
      scoresOf(q, k)
        .add(made([2, 1, 1, k.shape[2]], 3))
        .softmax()
        .matMul(v),
    true,
  ],
  ["Keras's causal mask", counting, true],
  ["weights replaced", (q, k, v) => tf.where(isEarlier(q, k), scoresOf(q, k).softmax(), 0.125).matMul(v), true],
  ["a mask on the weights", (q, k, v) => scoresOf(q, k).softmax().mul(isEarlier(q, k).toFloat()).matMul(v), true],
  ["capped scores and an epilogue", (q, k, v) => scoresOf(q, k).tanh().softmax().matMul(v).add(1).square(), true],
  ["one head of keys", (q, k, v) => plain(q, k.slice(0, [2, 1]), v.slice(0, [2, 1])), true],
  ["constant keys", (q, k, v) => plain(q, tf.ones(k.shape), v), true],
  [
    "softmax by hand",
    (q, k, v) => {
      const weights = shifted(scoresOf(q, k));
      return weights.div(weights.sum(-1, true)).matMul(v);
    },
    true,
  ],
  [
    "einsum with heads inside",
    (...operands) => {
      const [q, k, v] = operands.map((x) => x.transpose([0, 2, 1, 3]));
      return tf.einsum("acbe,aecd->abcd", tf.einsum("aecd,abcd->acbe", k, q).softmax(), v);
    },
    true,
  ],
  [
    "heads merged with the batch",
    (q, k, v) => {
      const merged = (x) => x.reshape([-1, ...x.shape.slice(2)]);
      const scores = scoresOf(merged(q), merged(k)).reshape([...q.shape.slice(0, 3), -1]);
      return merged(scores.add(made([2, 1, 1, k.shape[2]])))
        .softmax()
        .matMul(merged(v));
    },
    true,
  ],
  [
    "normalised afterwards",
    (q, k, v) => {
      const weights = shifted(scoresOf(q, k));
      return weights.matMul(v).div(weights.sum(-1, true));
    },
    false,
  ],
  ["dropout", dropped, false],
  ["two layers", (q, k, v) => plain(plain(q, k, k).add(q), k, v), false],
];

const operandsFor = (queries, keys, depth = 5, width = 6) => [
  made([2, 2, queries, depth], 1),
  made([2, 2, keys, depth], 2),
  made([2, 2, keys, width], 3),
];

function withGradients(attend, operands) {
  using tape = new tf.GradientTape();
  tape.watch(operands);
  const output = tape.record(() => attend(...operands));
  const loss = tape.record(() => output.square().sum());
  return [output, ...tape.gradient(loss, operands).filter((gradient) => gradient !== null)];
}

async function read(body) {
  const results = [tf.tidy(body)].flat();
  const values = await Promise.all(results.map((result) => result.data()));
  tf.dispose(results);
  return values;
}

async function expectAsInterpreter(work) {
  const { context } = ambient;
  ambient.context = oracle;
  const expected = await work();
  ambient.context = context;
  const actual = await work();
  expect(actual.length).toBe(expected.length);
  for (const [position, values] of expected.entries()) {
    const isClose = (value, at) =>
      Object.is(value, actual[position][at]) || Math.abs(actual[position][at] - value) <= 2e-4 * (1 + Math.abs(value));
    const wrong = values.findIndex((value, at) => !isClose(value, at));
    expect(actual[position][wrong], `result ${position}, element ${wrong}`).toBe(values[wrong]);
  }
  return actual;
}

/** Gives the way back. */
function useBlocksOf(size) {
  const { compiler } = currentDevice().engine;
  const usual = compiler.blockSize;
  compiler.blockSize = size;
  return () => {
    compiler.blockSize = usual;
  };
}

describe.each(devices)("%s", (device) => {
  beforeEach(() => useDevice(device));

  test("by default, long attention is cut and short attention is not", async () => {
    const peakAt = (length) => peakBytes(() => read(() => plain(...[1, 2, 3].map((seed) => made([length, 2], seed)))));
    expect(await peakAt(2100)).toBeLessThan(2100 * 2100);
    expect(await peakAt(200)).toBeGreaterThan(4 * 200 * 200);
  });

  test("scores that no device could hold are still queued on this one", () => {
    tf.tidy(() => {
      const x = made([30_000, 2]);
      expect(plain(x, x, x).device).toBe(x.device);
    });
  });

  describe("in tiny blocks", () => {
    beforeEach(() => useBlocksOf(500));

    test.each(SPELLINGS)("%s: the output and gradients are right", async (_, attend, isFused) => {
      await expectAsInterpreter(() => read(() => withGradients(attend, operandsFor(37, 70))));
      if (device !== "GPU" || !isFused) return;
      const { dispatches } = await counted(() => read(() => attend(...operandsFor(37, 70))));
      expect(dispatches).toBeLessThanOrEqual(3);
    });

    test.each([
      [64, 64, 8, 4],
      [129, 65, 3, 7],
      [140, 150, 33, 66],
      [41, 200, 1, 1],
    ])("%d queries, %d keys, depth %d and width %d", async (...sizes) => {
      await expectAsInterpreter(() => read(() => causal(...operandsFor(...sizes))));
    });

    test("lengths that keep changing are right on widened kernels", async () => {
      for (const length of [40, 45, 52, 67, 90]) {
        await expectAsInterpreter(() => read(() => plain(...operandsFor(length, length + 1)).neg()));
      }
    });

    test("a row is NaN if it is all -inf, or holds NaN or +inf, and even if it is all the lowest float", async () => {
      const [output] = await expectAsInterpreter(() =>
        read(() => {
          const mask = Array.from({ length: 40 }, () => Array(130).fill(0));
          mask[0].fill(-Infinity);
          mask[1][100] = Number.NaN;
          mask[2][3] = Infinity;
          mask[3].fill(-3.4028234663852886e38);
          mask[4].fill(-Infinity, 0, 129);
          mask[5].fill(-Infinity, 1);
          const [q, k, v] = operandsFor(40, 130);
          return scoresOf(q, k).add(tf.tensor(mask)).softmax().matMul(v);
        }),
      );
      expect([0, 1, 2, 3, 4, 5].map((row) => Number.isNaN(output[6 * row]))).toEqual([
        true,
        true,
        true,
        false,
        false,
        false,
      ]);
    });

    test("a row that is all masked is zero if its weights are masked too", async () => {
      const [output] = await expectAsInterpreter(() =>
        read(() => {
          const [q, k, v] = operandsFor(41, 130);
          const isSeen = tf.range(0, 41).expandDims(1).greater(tf.range(0, 130));
          return tf.where(isSeen, tf.where(isSeen, scoresOf(q, k), -Infinity).softmax(), 0).matMul(v);
        }),
      );
      expect(output[0]).toBe(0);
    });

    test.each(SPELLINGS.filter(([name]) => /plain|hand|dropout/.test(name)))(
      "%s: a tape that outlasts its window gives the right gradients twice, and leaks nothing",
      async (_, attend) => {
        const before = tf.memory().numBytesOnDevice;
        await expectAsInterpreter(async () => {
          const operands = operandsFor(38, 50);
          using tape = new tf.GradientTape({ persistent: true });
          tape.watch(operands);
          using loss = tf.tidy(() =>
            tape.record(() =>
              attend(...operands.map((x) => x.tanh()))
                .square()
                .sum(),
            ),
          );
          const values = [await loss.data()];
          for (const sources of [operands, operands.slice(1)])
            values.push(...(await read(() => tape.gradient(loss, sources))));
          tf.dispose(operands);
          return values;
        });
        expect(tf.memory().numBytesOnDevice).toBeLessThanOrEqual(before);
      },
    );

    test("weights that are kept can be read afterwards", async () => {
      await expectAsInterpreter(() =>
        read(() => {
          const [q, k, v] = operandsFor(39, 50);
          const weights = scoresOf(q.neg(), k).softmax();
          return [weights.matMul(v), weights];
        }),
      );
    });

    test("second derivatives are right", async () => {
      const slope = (...operands) => withGradients(plain, operands)[1];
      await expectAsInterpreter(() => read(() => withGradients(slope, operandsFor(30, 31))));
    });
  });

  describe("memory is linear in length", () => {
    const DEPTH = 4;
    const BLOCK = 1 << 14;
    // Whole, the scores would be 9 to 36 blocks.
    const lengths = device === "CPU" ? [384, 768] : [512];
    beforeEach(() => useBlocksOf(BLOCK));

    async function within(blocks, work) {
      for (const length of lengths) {
        const operands = [1, 2, 3].map((seed) => made([1, 1, length, DEPTH], seed));
        expect(await peakBytes(() => work(operands))).toBeLessThan(4 * (blocks * BLOCK + 16 * length * DEPTH));
        tf.dispose(operands);
      }
    }

    // The GPU's forward pass needs no blocks at all.
    const forwardBlocks = device === "GPU" ? 0 : 1;
    test("forward", () => within(forwardBlocks, (operands) => read(() => causal(...operands))));
    test("with dropout and gradients, under tf.function", () => {
      const step = tf.function((...operands) => withGradients(dropped, operands));
      return within(3.5, (operands) => read(() => step(...operands)));
    });
    test.each(SPELLINGS.filter(([name]) => /Keras|hand|einsum|afterwards|two/.test(name)))(
      "%s, with gradients",
      (_, attend) => within(5, (operands) => read(() => withGradients(attend, operands))),
    );
    test("when the loss is read before the gradients are asked for", () =>
      within(3.5, async (operands) => {
        using tape = new tf.GradientTape();
        tape.watch(operands);
        using loss = tape.record(() =>
          dropped(...operands)
            .square()
            .sum(),
        );
        await loss.data();
        await read(() => tape.gradient(loss, operands));
      }));
  });
});

test.runIf(hasGpu)("the GPU's kernel runs at WebGPU's default limits", async () => {
  await tf.init({ device: "GPU", gpu: (await openAtDefaultLimits()).gpu });
  onTestFinished(useBlocksOf(500));
  await expectAsInterpreter(() => read(() => plain(...operandsFor(70, 70, 8, 8))));
  expect((await counted(() => read(() => plain(...operandsFor(70, 70, 8, 8))))).dispatches).toBe(1);
});

/** What may be done to square scores. Many of these mix rows, and so rule out some or all of the cuts. */
const STEPS = [
  (x) => x.softmax(),
  (x) => x.softmax().mul(3),
  (x) => x.logSoftmax().mul(0.1),
  (x) => x.transpose([0, 2, 1]),
  (x) => x.add(x.transpose([0, 2, 1])),
  (x) => x.reverse(1),
  (x) => x.sub(x.mean(0, true)),
  (x) => x.sub(x.mean(1, true)),
  (x) => x.sub(x.mean()),
  (x) => x.reshape([-1, x.shape[2]]).softmax().reshape(x.shape),
  (x) => x.reshape([2, -1]).softmax().mul(50).reshape(x.shape),
  (x) => x.pad([0, 1, 0].map((before) => [before, 0])).slice(0, x.shape),
  (x) => x.cumsum(2).mul(0.1),
  (x) => x.mul(tf.raw.StatelessRandomUniform({ shape: x.shape, seed: [3, 4], dtype: "float32" })),
  (x, v) => x.add(x.softmax().matMul(v).mean(2, true)),
  (x, v) => x.add(x.softmax().matMul(v).matMul(v, false, true)),
];
const ENDS = [
  (x, v) => x.matMul(v),
  (x, v) => x.matMul(v, true),
  (x, v) => x.matMul(v).add(x.logSumExp(2, true)),
  (x) => x.sum(1),
  (x) => x.square().mean(),
  (x, v) => x.slice([0, 3], [2, 5]).matMul(v),
];

test("random work on scores gives the same in blocks, with its gradients", async () => {
  await useDevice("CPU");
  onTestFinished(useBlocksOf(150));
  const steps = fc.array(fc.nat(STEPS.length - 1), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(
    steps,
    fc.nat(ENDS.length - 1),
    fc.integer({ min: 17, max: 22 }),
    async (chosen, end, length) => {
      const attend = (q, k, v) =>
        ENDS[end](
          chosen.reduce((x, step) => STEPS[step](x, v), scoresOf(q, k)),
          v,
        );
      await expectAsInterpreter(() =>
        read(() =>
          withGradients(
            attend,
            [1, 2, 3].map((seed) => made([2, length, 2], seed)),
          ),
        ),
      );
    },
  );
  await fc.assert(property, {
    seed: Number(process.env.FUZZ_SEED ?? 1),
    numRuns: 30 * Number(process.env.FUZZ_SCALE ?? 1),
  });
}, 600_000);
