import process from "node:process";
import { ambient, Context } from "@eagerflow/core/runtime";
import { InterpreterBackend } from "@eagerflow/kernels-cpu";
import * as tf from "eagerflow";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Engine } from "../../packages/core/src/runtime/engine.ts";
import { devices, useDevice } from "../support/index.ts";
import { programs, runProgram, sizeLists } from "./random-programs.ts";

const SEED = Number(process.env.FUZZ_SEED ?? 1);
const SCALE = Number(process.env.FUZZ_SCALE ?? 1);
const RUNS = { interpreter: 60, CPU: 60, GPU: 8 };

/** A context whose default device is the interpreter. */
const interpreterContext = () => new Context({}, new Engine(new InterpreterBackend()));
const oracle = interpreterContext();

function expectSameReads(actual, expected) {
  expect(actual.map(({ shape }) => shape)).toEqual(expected.map(({ shape }) => shape));
  for (const [position, { values }] of expected.entries()) {
    const wrong = values.findIndex((value, at) => !(Math.abs(actual[position].values[at] - value) <= 1e-5));
    expect(actual[position].values[wrong], `read ${position}, element ${wrong}`).toBe(values[wrong]);
  }
}

test.each(["interpreter", ...devices])(
  "%s: random programs give what they give one op at a time, on cold, warm and widened plans",
  async (device) => {
    const context = device === "interpreter" ? interpreterContext() : await useDevice(device);
    const property = fc.asyncProperty(
      programs,
      fc.array(sizeLists, { minLength: 1, maxLength: 4 }),
      async (program, lists) => {
        for (const sizes of lists) {
          ambient.context = oracle;
          const expected = await runProgram(program, sizes, true);
          ambient.context = context;
          const before = tf.memory();
          expectSameReads(await runProgram(program, sizes), expected);
          expectSameReads(await runProgram(program, sizes), expected);
          await context.executor.wait();
          const { numTensors, numBytes, numBytesOnDevice } = tf.memory();
          expect({ ...before, numTensors, numBytes, numBytesOnDevice }).toEqual(before);
        }
      },
    );
    await fc.assert(property, { seed: SEED, numRuns: RUNS[device] * SCALE });
  },
  600_000 * SCALE,
);
