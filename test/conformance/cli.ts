// Runs conformance cases from the command line, on Node or Deno.
import process from "node:process";
import { parseArgs } from "node:util";
import * as tf from "eagerflow";
import { selectAdapter } from "../../scripts/hosts/adapter.ts";
import { hostGpu } from "../support/gpu.ts";
import { readCases, type Selection } from "./cases.ts";
import { applies, type Mode, runCase } from "./run-case.ts";

const USAGE = `usage: npm run conformance -- [--device CPU|GPU] [--cases DIR] [--tier core|wide] [--family F] [--op Name]
                               [--hide dimensions|rank] [--no-grad]`;
const FAILURES_SHOWN_PER_OP = 3;

function readOptions(): Mode & Selection {
  const text = { type: "string" } as const;
  const selection = { cases: text, tier: text, family: text, op: text };
  const { values } = parseArgs({ options: { ...selection, device: text, hide: text, "no-grad": { type: "boolean" } } });
  const { device = "CPU", hide } = values;
  if (device !== "CPU" && device !== "GPU") throw new Error(`unknown device "${device}"`);
  if (hide !== undefined && hide !== "dimensions" && hide !== "rank") throw new Error(`cannot hide "${hide}"`);
  return { ...values, device, hide, skipGradients: values["no-grad"] };
}

function printRow(name: string, cells: (string | number)[]): void {
  console.log(name.padEnd(14) + cells.map((cell) => `${cell}`.padStart(9)).join(""));
}

async function main(): Promise<boolean> {
  const options = readOptions();
  const families = readCases(options);
  if (families.size === 0) throw new Error("no case matches");
  const onGpu = options.device === "GPU";
  if (onGpu && !globalThis.navigator?.gpu) selectAdapter();
  await tf.init({ device: options.device, gpu: onGpu ? await hostGpu() : undefined });

  const total = { passed: 0, failed: 0, skipped: 0 };
  const failuresByOp = new Map<string, number>();
  printRow("family", [...Object.keys(total), "seconds"]);
  for (const [family, cases] of families) {
    const start = performance.now();
    const selected = cases.filter((testCase) => applies(testCase, options));
    const counts = { passed: 0, failed: 0, skipped: cases.length - selected.length };
    for (const testCase of selected) {
      const reason = await runCase(testCase, options);
      counts[reason ? "failed" : "passed"]++;
      if (!reason) continue;
      const earlier = failuresByOp.get(testCase.op) ?? 0;
      failuresByOp.set(testCase.op, earlier + 1);
      if (options.op || earlier < FAILURES_SHOWN_PER_OP) console.log(`FAIL ${testCase.id}: ${reason}`);
    }
    printRow(family, [...Object.values(counts), ((performance.now() - start) / 1000).toFixed(1)]);
    for (const outcome of ["passed", "failed", "skipped"] as const) total[outcome] += counts[outcome];
  }
  console.log(`${total.passed} passed, ${total.failed} failed, ${total.skipped} skipped`);
  return total.failed === 0;
}

try {
  if (!(await main())) process.exitCode = 1;
} catch (error) {
  console.error(`error: ${(error as Error).message}\n${USAGE}`);
  process.exitCode = 2;
}
