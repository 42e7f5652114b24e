// A decoder whose key-value cache grows at every token: new shapes for ever, in a few of its ops.
import { currentDevice } from "@eagerflow/core/runtime";
import * as tf from "eagerflow";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { counted, devices, near, useDevice } from "../support/index.ts";
import { made } from "./made.ts";
import { keepingEverything } from "./random-programs.ts";

const [HEADS, DEPTH, LAYERS] = [2, 4, 3];
const WIDTH = HEADS * DEPTH;

function normalised(x) {
  const centred = x.sub(x.mean(-1, true));
  return centred.mul(centred.square().mean(-1, true).add(1e-5).rsqrt());
}

/** Takes a token's state and each layer's keys and values, and gives the same. */
function decoder() {
  const weights = Array.from({ length: 5 * LAYERS }, (_, number) => made([WIDTH, WIDTH], number + 1));
  return (token, ...caches) => {
    let x = token;
    const grown = [];
    for (let layer = 0; layer < LAYERS; layer++) {
      const [toQuery, toKey, toValue, up, down] = weights.slice(5 * layer);
      const input = normalised(x);
      const heads = (projection) => input.matMul(projection).mul(0.5).reshape([HEADS, 1, DEPTH]);
      const [keys, values] = [toKey, toValue].map((each, at) => tf.concat([caches[2 * layer + at], heads(each)], 1));
      x = x.add(heads(toQuery).matMul(keys, false, true).softmax().matMul(values).reshape([1, WIDTH]));
      x = x.add(normalised(x).matMul(up).tanh().matMul(down).mul(0.1));
      grown.push(keys, values);
    }
    return [normalised(x), ...grown];
  };
}

const stateOf = (length) => [
  made([1, WIDTH], length),
  ...Array.from({ length: 2 * LAYERS }, (_, number) => made([HEADS, length, DEPTH], number + 1)),
];
const inputSignature = [[1, WIDTH], ...Array(2 * LAYERS).fill([HEADS, -1, DEPTH])].map((shape) => ({ shape }));

describe.each(devices)("%s", (device) => {
  beforeEach(() => useDevice(device));

  test.each([
    ["eager", (step) => step],
    ["tf.function", (step) => tf.function(step, { inputSignature })],
  ])("%s: it stops compiling within six tokens, and then plans one layer's attention for each", async (_, wrap) => {
    const step = wrap(decoder());
    let state = stateOf(1);
    const decode = async (tokens) => {
      for (let token = 0; token < tokens; token++) {
        const earlier = state;
        state = tf.tidy(() => step(...earlier));
        tf.dispose(earlier);
        await state[0].data();
      }
    };
    await decode(6);
    const compile = vi.spyOn(currentDevice().engine.compiler, "compile");
    onTestFinished(() => compile.mockRestore());
    expect((await counted(() => decode(40))).compiles).toBe(0);
    const planned = compile.mock.calls.flatMap(([program]) => program.instructions);
    expect(planned.length / 40).toBeLessThanOrEqual(6);
  });

  test.each([
    ["eager", (step, state) => tf.tidy(() => step(...state))],
    ["with every tensor kept", (step, state, strays) => keepingEverything(() => step(...state), strays)],
    ["tf.function", (step, state) => step.traced(...state)],
  ])("%s: a window in stages gives what a whole one does, and leaks nothing", async (_, call) => {
    const step = decoder();
    step.traced = tf.function(step, { inputSignature });
    const read = async (length) => {
      const [state, strays] = [stateOf(length), []];
      const results = call(step, state, strays);
      tf.dispose(state);
      const values = [];
      for (const tensor of [...results, ...strays.slice(0, 12)]) values.push(...(await tensor.data()));
      tf.dispose([results, strays]);
      return values;
    };
    for (const length of [50, 51, 52]) await read(length);
    const before = tf.memory().numBytesOnDevice;
    const staged = await read(53);
    expect(tf.memory().numBytesOnDevice).toBeLessThanOrEqual(before);
    // A window that keeps coming is planned whole after all.
    const { plansCompiled } = await counted(async () => {
      for (let repeat = 0; repeat < 24; repeat++) await read(53);
    });
    expect(plansCompiled).toBeGreaterThan(0);
    expect(await read(53)).toEqual(near(staged, 3));
  });
});
