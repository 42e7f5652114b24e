import fc from "fast-check";
import { test } from "vitest";
import { devices, useDevice } from "../support/index.ts";
import { callsFor, checkProgram } from "./differential.ts";
import { programs } from "./programs.ts";

const RUNS = { CPU: 400, GPU: 40 };

test.each(devices)("%s: random programs over the whole op table agree with the interpreter", async (device) => {
  const context = await useDevice(device);
  const calls = callsFor(device);
  const property = fc.asyncProperty(programs, (program) => checkProgram(program, context, calls));
  await fc.assert(property, { seed: 1, numRuns: RUNS[device], unbiased: true });
});
