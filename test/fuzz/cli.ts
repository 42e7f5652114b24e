// `npm run fuzz:programs -- [--device CPU|GPU] [--seed N] [--count N]`. Prints each program that fails, as JSON.
import process from "node:process";
import { parseArgs } from "node:util";
import * as tf from "eagerflow";
import fc from "fast-check";
import { selectAdapter } from "../../scripts/hosts/adapter.ts";
import { hostGpu } from "../support/gpu.ts";
import { callsFor, checkProgram } from "./differential.ts";
import { programs } from "./programs.ts";

const { values: options } = parseArgs({
  options: {
    device: { type: "string", default: "CPU" },
    seed: { type: "string", default: "1" },
    count: { type: "string", default: "1000" },
    program: { type: "string" },
  },
});
const { device } = options;
const gpu = device === "GPU" && selectAdapter() ? await hostGpu() : undefined;
const context = await tf.init({ device, gpu, threads: 1 });
const calls = callsFor(device);
const drawn = options.program
  ? [JSON.parse(options.program)]
  : fc.sample(programs, { seed: Number(options.seed), numRuns: Number(options.count), unbiased: true });

let failures = 0;
for (const program of drawn) {
  await checkProgram(program, context, calls).catch((error) => {
    failures++;
    console.log(`${options.program ? error.stack : error.message}\n  --program '${JSON.stringify(program)}'`);
  });
}
console.log(`${drawn.length - failures} passed, ${failures} failed, over ${calls.length} ops`);
process.exit(failures === 0 ? 0 : 1);
