// `npm run bench:families [TEXT]`: each family of ops beside TensorFlow.js's Wasm backend, on Node with one thread.
import { createRequire } from "node:module";
import process from "node:process";
import type { Tf } from "../engines/tf-like.ts";
import { timeRound } from "../timing.ts";
import { PROGRAMS, type Program } from "./programs.ts";

const [SMALL, LARGE] = [300, 200_000];
const ROUND_MILLISECONDS = 4;
const ROUNDS = Number(process.env.ROUNDS ?? 40);
/** Calls that are slow enough to fill this time get fewer rounds. */
const CONTEST_MILLISECONDS = 12 * ROUNDS;
const FEWEST_ROUNDS = 5;

const load = createRequire(import.meta.url);
const tfjs: Tf = load("@tensorflow/tfjs");
load("@tensorflow/tfjs-backend-wasm");
tfjs.enableProdMode();
// Without WebAssembly, our interpreter meets TensorFlow.js's plain backend.
const isInterpreted = process.env.INTERPRETER !== undefined;
if (isInterpreted) Reflect.deleteProperty(globalThis, "WebAssembly");
const eagerflow = await import(new URL("../../../dist/index.js", import.meta.url).href);
await eagerflow.init({ device: "CPU", threads: 1 });

type Call = ReturnType<Program>;

/** The median microseconds of a call with its read, over one short round. */
function timeCall(tf: Tf, call: Call): number {
  return timeRound(() => {
    const results = [tf.tidy(call)].flat();
    for (const result of results) result.dataSync();
    tf.dispose(results);
  }, ROUND_MILLISECONDS);
}

/** Each library's best round. They take turns, so that other work on the machine meets them all alike. */
function contest(libraries: Tf[], program: Program, size: number): number[] {
  const best = libraries.map(() => Number.POSITIVE_INFINITY);
  // The scopes of the two libraries are independent, so both can be open at once.
  eagerflow.tidy(() =>
    tfjs.tidy(() => {
      const calls = libraries.map((library) => program(library, size));
      const end = performance.now() + CONTEST_MILLISECONDS;
      for (let round = 0; round < FEWEST_ROUNDS || (round < ROUNDS && performance.now() < end); round++) {
        for (const [index, call] of calls.entries()) {
          best[index] = Math.min(best[index], timeCall(libraries[index], call));
        }
      }
    }),
  );
  return best;
}

/** Where the Wasm backend lacks the op, TensorFlow.js's plain one stands in. */
async function choosePeer(program: Program): Promise<string> {
  await tfjs.setBackend(isInterpreted ? "cpu" : "wasm");
  try {
    tfjs.tidy(() => void timeCall(tfjs, program(tfjs, SMALL)));
  } catch {
    await tfjs.setBackend("cpu");
  }
  return tfjs.getBackend();
}

const row = (name: string, ...cells: string[]) =>
  console.log(name.padEnd(28) + cells.map((cell) => cell.padStart(10)).join(""));
row("microseconds", "small", "ratio", "large", "ratio", "10x grows", "peer");
for (const [name, program] of Object.entries(PROGRAMS).filter(([key]) => new RegExp(process.argv[2] ?? "").test(key))) {
  const peer = await choosePeer(program);
  const [[small, peerSmall], [large, peerLarge]] = [SMALL, LARGE].map((size) =>
    contest([eagerflow, tfjs], program, size),
  );
  const [tenfold] = contest([eagerflow], program, 10 * LARGE);
  const figures = [small, peerSmall / small, large, peerLarge / large, tenfold / large];
  row(name, ...figures.map((figure, column) => figure.toFixed(column % 2 === 1 ? 2 : 1)), peer);
}
