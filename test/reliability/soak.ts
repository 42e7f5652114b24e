// `npm run soak -- [CPU|GPU] [LOAD...]` holds each load at its full size, and fails if a gauge ends past its limit.
import process from "node:process";
import * as tf from "eagerflow";
import { selectAdapter } from "../../scripts/hosts/adapter.ts";
import { hostGpu } from "../support/gpu.ts";
import { gauges, LOADS } from "./loads.ts";

const PARTS = 5;
const MEGABYTE = 1e6;
/** How far each gauge may rise after the first part. The heap's allowance is for the caches. */
const ALLOWANCES = { heap: 40e6, tensors: 0, device: 0, reserved: 4e6, wasm: 4e6, workers: 0 };

const [device = "CPU", ...chosen] = process.argv.slice(2);
if (device === "GPU") selectAdapter();
const gpu = device === "GPU" ? await hostGpu() : undefined;
const reopen = (threads: number) => tf.init({ device, gpu, threads });
await reopen(2);

for (const name of chosen.length > 0 ? chosen : Object.keys(LOADS)) {
  const { count, run } = LOADS[name];
  const readings = [];
  for (let part = 0; part < PARTS; part++) {
    await run((part * count) / PARTS, ((part + 1) * count) / PARTS, reopen);
    readings.push(await gauges());
  }
  console.log(`${count} ${name} on the ${device}, after each fifth (sizes in MB):`);
  for (const [gauge, allowance] of Object.entries(ALLOWANCES)) {
    const values = readings.map((reading) => reading[gauge as keyof typeof ALLOWANCES]);
    const isCount = gauge === "tensors" || gauge === "workers";
    const hasGrown = values[PARTS - 1] - values[0] > allowance;
    const figures = values.map((value) => (isCount ? value : (value / MEGABYTE).toFixed(2)));
    console.log(`  ${gauge.padEnd(8)} ${figures.join(" ")}${hasGrown ? "  GROWS" : ""}`);
    if (hasGrown) process.exitCode = 1;
  }
}
