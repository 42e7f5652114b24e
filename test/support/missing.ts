import process from "node:process";
import { test } from "vitest";

/** Stands in for suites that this machine cannot run: they are reported as skipped, and in CI as failed. */
export function reportMissing(suites: string, reason: string): void {
  test(suites, ({ skip }) => {
    if (process.env.CI === "true") throw new Error(`${suites} cannot run: ${reason}`);
    skip(reason);
  });
}
