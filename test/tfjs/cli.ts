// Runs TensorFlow.js's tests against dist/.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import type * as Library from "eagerflow";
import { root } from "../../scripts/hosts/programs.ts";
import { bundle, CORE_SUITES, OP_SUITES } from "./bundle.ts";
import { EXCLUSIONS } from "./exclusions.ts";
import { type Outcome, runTests } from "./jasmine.ts";

const MESSAGE_LENGTH = 240;

/** Prints the failures and the totals, and gives whether all is well. A listed test that passes is a failure too. */
function report(outcomes: readonly Outcome[]): boolean {
  const patterns = EXCLUSIONS.flatMap(({ tests }) => tests);
  const isListed = (name: string) =>
    patterns.some((test) => (typeof test === "string" ? test === name : test.test(name)));
  const failing = new Set(outcomes.filter(({ failure }) => failure !== undefined).map(({ name }) => name));
  const totals = { passed: 0, failed: 0, skipped: 0 };
  for (const { name, failure, wasRun } of outcomes) {
    const isStale = isListed(name) && !failing.has(name);
    const problem = isStale ? "It passes; take it out of exclusions.ts" : isListed(name) ? undefined : failure;
    if (problem !== undefined)
      console.log(`FAIL ${name}\n     ${problem.replace(/\s+/g, " ").slice(0, MESSAGE_LENGTH)}`);
    totals[problem !== undefined ? "failed" : failure !== undefined || !wasRun ? "skipped" : "passed"]++;
  }
  console.log(`${totals.passed} passed, ${totals.failed} failed, ${totals.skipped} skipped`);
  return totals.failed === 0 && totals.passed > 0;
}

const { values } = parseArgs({ options: { core: { type: "boolean" }, file: { type: "string", default: "" } } });
const library = join(root, "dist", "index.js");
const folder = mkdtempSync(join(tmpdir(), "eagerflow-tfjs-"));
try {
  const tests = join(folder, "tests.mjs");
  const suites = (values.core ? CORE_SUITES : OP_SUITES).filter((file) => file.includes(values.file));
  await bundle(suites, library, tests);
  const tf: typeof Library = await import(pathToFileURL(library).href);
  await tf.init({ device: "CPU" });
  await tf.preload();
  process.exitCode = report(await runTests(tf, pathToFileURL(tests).href)) ? 0 : 1;
} finally {
  rmSync(folder, { recursive: true });
}
