// The entry of a Node or Deno process that measures one cell and prints it on one line.
import process from "node:process";
import { runCell } from "./cell.ts";
import type { HostedJob } from "./job.ts";

const job: HostedJob = JSON.parse(process.argv[2]);

// The peers look for a browser's globals.
if (!globalThis.navigator) Object.assign(globalThis, { navigator: { userAgent: "Node.js" } });
if (job.device === "gpu" && !navigator.gpu) {
  const { create, globals } = await import("webgpu");
  Object.assign(globalThis, globals);
  Object.assign(navigator, { gpu: create(process.env.BENCH_DAWN_OPTIONS?.split(" ") ?? []) });
}

// A wait for the GPU or for a worker does not always keep the event loop alive.
setInterval(() => {}, 1000);
const cell = await runCell(job);
process.stdout.write(`\nRESULT ${JSON.stringify(cell)}\n`, () => process.exit(0));
