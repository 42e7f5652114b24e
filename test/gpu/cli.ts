// Checks every GPU schedule where Vitest does not run: on Deno, whose shader compiler is Naga, and on a bare machine.
import process from "node:process";
import { selectAdapter } from "../../scripts/hosts/adapter.ts";
import { drawings } from "./drawings.ts";
import { faultsOf, openSetups, SETUPS } from "./setups.ts";

if (!globalThis.navigator?.gpu) selectAdapter();
const backends = await openSetups();
const total = { passed: 0, failed: 0, skipped: 0 };
for (const setup of Object.keys(SETUPS)) {
  const backend = backends.get(setup);
  if (backend === undefined) {
    console.log(`Skipped ${setup}: the adapter lacks a feature, or its f16 is inexact`);
    total.skipped += Object.keys(drawings).length;
    continue;
  }
  for (const name of Object.keys(drawings)) {
    const faults = await faultsOf(backend, setup, name).catch((error) => [String(error)]);
    total[faults.length > 0 ? "failed" : "passed"]++;
    for (const fault of faults) console.log(`FAIL ${name}, ${setup}: ${fault}`);
  }
}
console.log(`${total.passed} passed, ${total.failed} failed, ${total.skipped} skipped`);
process.exitCode = total.failed > 0 ? 1 : 0;
