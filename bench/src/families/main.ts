// `npm run bench:families [TEXT]`: each family of ops beside TensorFlow.js's Wasm backend, on Node with one thread.
import { createRequire } from "node:module";
import process from "node:process";
import type { Tf } from "../engines/tf-like.ts";
import { PROGRAMS, type Program } from "./programs.ts";

const [SMALL, LARGE] = [300, 200_000];
const SAMPLE_MILLISECONDS = 150;
const WARM_UP_CALLS = 4;

const load = createRequire(import.meta.url);
const tfjs: Tf = load("@tensorflow/tfjs");
load("@tensorflow/tfjs-backend-wasm");
tfjs.enableProdMode();
const eagerflow = await import(new URL("../../../dist/index.js", import.meta.url).href);
await eagerflow.init({ device: "CPU", threads: 1 });

/** The median microseconds of a call with its read. */
function time(tf: Tf, program: Program, size: number): number {
  return tf.tidy(() => {
    const call = program(tf, size);
    const samples: number[] = [];
    const end = performance.now() + SAMPLE_MILLISECONDS;
    while (samples.length < 2 * WARM_UP_CALLS || performance.now() < end) {
      const start = performance.now();
      const results = [tf.tidy(call)].flat();
      for (const result of results) result.dataSync();
      tf.dispose(results);
      samples.push(1000 * (performance.now() - start));
    }
    const warm = samples.slice(samples.length >> 1).sort((a, b) => a - b);
    return warm[warm.length >> 1];
  });
}

/** Where the Wasm backend lacks the op, TensorFlow.js's plain one stands in. */
async function timePeer(program: Program): Promise<{ backend: string; times: number[] }> {
  const on = async (backend: string) => {
    await tfjs.setBackend(backend);
    return { backend, times: [SMALL, LARGE].map((size) => time(tfjs, program, size)) };
  };
  return on("wasm").catch(() => on("cpu"));
}

const row = (name: string, ...cells: string[]) =>
  console.log(name.padEnd(24) + cells.map((cell) => cell.padStart(10)).join(""));
row("microseconds", "small", "ratio", "large", "ratio", "10x grows", "peer");
for (const [name, program] of Object.entries(PROGRAMS).filter(([key]) => new RegExp(process.argv[2] ?? "").test(key))) {
  const [small, large, tenfold] = [SMALL, LARGE, 10 * LARGE].map((size) => time(eagerflow, program, size));
  const { backend, times } = await timePeer(program);
  const figures = [small, times[0] / small, large, times[1] / large, tenfold / large];
  row(name, ...figures.map((figure, column) => figure.toFixed(column % 2 === 1 ? 2 : 1)), backend);
}
