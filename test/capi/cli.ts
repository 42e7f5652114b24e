// Runs the scenarios against a built library, on any host that has Node's modules: cli.ts --lib dist/capi.js
import process from "node:process";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { expectedTranscript, scenarios, transcriptOf } from "./runner.ts";

const { lib = "dist/capi.js" } = parseArgs({ options: { lib: { type: "string" } } }).values;
const library = await import(pathToFileURL(lib).href);
let failed = 0;
for (const name of scenarios) {
  const transcript = await transcriptOf(name, library).catch((error) => `${error.stack}\n`);
  if (transcript === expectedTranscript(name)) continue;
  failed++;
  console.log(`FAIL ${name}\nexpected:\n${expectedTranscript(name)}got:\n${transcript}`);
}
console.log(`${scenarios.length - failed} passed, ${failed} failed`);
process.exit(failed === 0 ? 0 : 1);
