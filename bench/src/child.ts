// The entry of a Node or Deno process that measures one cell and prints it on one line.
import process from "node:process";
import { provideGlobals } from "./browser-globals.ts";
import { runCell } from "./cell.ts";
import type { HostedJob } from "./job.ts";

const job: HostedJob = JSON.parse(process.argv[2]);

await provideGlobals(job.device === "gpu");

// A wait for the GPU or for a worker does not always keep the event loop alive.
setInterval(() => {}, 1000);
const cell = await runCell(job);
process.stdout.write(`\nRESULT ${JSON.stringify(cell)}\n`, () => process.exit(0));
