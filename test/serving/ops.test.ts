// The cases that recorder/ took from TensorFlow, damaged inputs included.
import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { readCases } from "../conformance/cases.ts";
import { applies, runCase } from "../conformance/run-case.ts";
import { hasGpu, useDevice } from "../support/index.ts";

const cases = [...readCases({ cases: fileURLToPath(new URL(".", import.meta.url)) }).values()].flat();

/** The others run on the host, or are made of ops that have their own cases. */
const HAS_KERNEL = /Quant|Spectrogram|Mfcc|ApproximateEqual/;

const modes = [{ device: "CPU" }, { device: "CPU", hide: "rank" }, ...(hasGpu ? [{ device: "GPU" }] : [])];

describe.each(modes)("%o", (mode) => {
  beforeAll(async () => {
    await useDevice(mode.device);
  });

  const ops = [...new Set(cases.map(({ op }) => op))].filter((op) => mode.device === "CPU" || HAS_KERNEL.test(op));
  test.each(ops)("%s", async (op) => {
    const failures = [];
    for (const testCase of cases.filter((each) => each.op === op && applies(each, mode))) {
      const reason = await runCase(testCase, mode);
      if (reason) failures.push(`${testCase.id}: ${reason}`);
    }
    expect(failures, failures.join("\n")).toEqual([]);
  });
});
