// `npm run bench:shapes [TEXT]`: products, convolutions and reductions of other shapes, beside TensorFlow.js's Wasm
// backend. That has one thread outside a page, so eagerflow gets one too, unless THREADS says otherwise.
import { createRequire } from "node:module";
import process from "node:process";
import type { Tf } from "../engines/tf-like.ts";
import { tf as eagerflow, readSize } from "../sweep/ours.ts";
import { contest, geometricMean, timeRound } from "../timing.ts";
import { inputsOf, PROGRAMS, type Program } from "./programs.ts";

const ROUND_MILLISECONDS = 15;

const load = createRequire(import.meta.url);
const tfjs: Tf = load("@tensorflow/tfjs");
load("@tensorflow/tfjs-backend-wasm");
tfjs.enableProdMode();
await tfjs.setBackend("wasm");
await eagerflow.init({ device: "CPU", threads: Number(process.env.THREADS ?? 1) });

/** A round of the program, or nothing if the library lacks one of its kernels. */
function roundOf(tf: Tf, program: Program): (() => number) | undefined {
  const inputs = inputsOf(tf, program);
  const call = () => tf.tidy(() => void [program.run(tf, ...inputs)].flat().map(readSize));
  try {
    call();
  } catch (error) {
    if (tf !== tfjs) throw error;
    return undefined;
  }
  return () => timeRound(call, ROUND_MILLISECONDS);
}

const print = (name: string, ...cells: string[]) =>
  console.log(name.padEnd(42) + cells.map((cell) => cell.padStart(10)).join(""));
const ratios: number[] = [];
print("", "µs", "GFLOP/s", "ratio");
for (const [name, program] of Object.entries(PROGRAMS)) {
  if (!new RegExp(process.argv[2] ?? "").test(name)) continue;
  const rounds = [eagerflow as unknown as Tf, tfjs].flatMap((tf) => roundOf(tf, program) ?? []);
  const [ours, theirs] = await contest(rounds, 5, 400);
  if (theirs !== undefined) ratios.push(theirs / ours);
  const rate = program.multiplyAdds > 0 ? (program.multiplyAdds / ours / 500).toFixed(0) : "-";
  print(name, ours.toFixed(0), rate, theirs === undefined ? "-" : (theirs / ours).toFixed(2));
}
const mean = geometricMean(ratios.map((ratio) => Math.min(ratio, 10)));
console.log(
  `Geometric mean ${mean.toFixed(2)}, counting no ratio as more than 10; the least is ${Math.min(...ratios).toFixed(2)}`,
);
process.exit(0);
