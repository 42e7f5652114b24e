import { beforeAll, describe, expect, test } from "vitest";
import { useDevice } from "../support/index.ts";
import { type Case, readCases } from "./cases.ts";
import { applies, type Mode, runCase } from "./run-case.ts";

/** Declares one test for each op, which runs those of its cases that `isChosen` accepts. */
export function describeConformance(mode: Mode, isChosen: (testCase: Case) => boolean = () => true): void {
  beforeAll(async () => {
    await useDevice(mode.device);
  });

  for (const [family, all] of readCases()) {
    const cases = all.filter((testCase) => applies(testCase, mode) && isChosen(testCase));
    if (cases.length === 0) continue;
    describe(family, () => {
      test.each([...new Set(cases.map(({ op }) => op))])("%s", async (op) => {
        const failures: string[] = [];
        for (const testCase of cases.filter((candidate) => candidate.op === op)) {
          const reason = await runCase(testCase, mode);
          if (reason) failures.push(`${testCase.id}: ${reason}`);
        }
        expect(failures).toEqual([]);
      });
    });
  }
}
