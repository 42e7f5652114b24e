// `npm run bench:memory [cpu|gpu] [tiny|small|large] [WORKLOAD]`: peak tensor bytes beside TensorFlow.js's, on Node.
import { createRequire } from "node:module";
import process from "node:process";
import { generate, type TensorSpec } from "../arrays.ts";
import { provideGlobals } from "../browser-globals.ts";
import { type Tf, tfOps, tfRunner } from "../engines/tf-like.ts";
import { mapValues } from "../records.ts";
import { instantiate, type Sizing, workloadNames } from "../workloads/index.ts";

const STEPS = 2;
const [device = "cpu", size = "small", name = "transformer-train"] = process.argv.slice(2);
if (!["cpu", "gpu"].includes(device) || !["tiny", "small", "large"].includes(size) || !workloadNames.includes(name)) {
  console.error(`usage: npm run bench:memory [cpu|gpu] [tiny|small|large] [${workloadNames.join("|")}]`);
  process.exit(2);
}
await provideGlobals(device === "gpu");

const workload = instantiate(name, { size } as Sizing);
const arraysOf = (specs: Record<string, TensorSpec>) => mapValues(specs, (spec) => generate(spec, name));

/** Everything counts: parameters, the optimiser's slots, the inputs and what a step makes. */
async function run(tf: Tf): Promise<void> {
  const runner = tfRunner(tf, tfOps(tf), workload, arraysOf(workload.parameters));
  const feed = await runner.upload(arraysOf(workload.inputs));
  for (let step = 0; step < STEPS; step++) {
    const result = await runner.step(feed);
    await runner.read(result);
    runner.free(result);
  }
}

const eagerflow = await import(new URL("../../../dist/index.js", import.meta.url).href);
await eagerflow.init({ device: device.toUpperCase(), gpu: device === "gpu" ? navigator.gpu : undefined });
await run(eagerflow);
const ours: number = eagerflow.statistics().peakBytes;

const load = createRequire(import.meta.url);
const tfjs: Tf = load("@tensorflow/tfjs");
const backend = device === "gpu" ? "webgpu" : "wasm";
load(`@tensorflow/tfjs-backend-${backend}`);
tfjs.enableProdMode();
if (!(await tfjs.setBackend(backend))) throw new Error(`the ${backend} backend did not start`);
const { peakBytes: theirs } = await tfjs.profile(() => run(tfjs));

console.log(`${name} (${workload.note}) on the ${device.toUpperCase()}, peak bytes over ${STEPS} iterations`);
console.log(`eagerflow ${ours}, TensorFlow.js ${theirs}: ${(ours / theirs).toFixed(2)} of it`);
process.exit(0);
