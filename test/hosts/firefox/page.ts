// Runs in the page: the conformance cases, and then a trip through a canvas.
import * as tf from "eagerflow";
// The runner looks ops up in a table of its own, which this fills. What it runs is the built library.
import "../../../src/complete.ts";
import type { Case } from "../../conformance/cases.ts";
import { runCase } from "../../conformance/run-case.ts";

export async function run(): Promise<object> {
  const { defaultDevice } = await tf.init({ device: "CPU", threads: 2 });
  await tf.preload();
  const cases: Case[] = await (await fetch("/project/cases.json")).json();
  const failures: string[] = [];
  let passed = 0;
  for (const testCase of cases) {
    const reason = await runCase(testCase, { device: "CPU" });
    if (reason) failures.push(`${testCase.id}: ${reason}`);
    else passed++;
  }
  const canvas = document.createElement("canvas");
  tf.browser.draw([[[10, 20, 30]]], canvas);
  return { passed, failures, device: defaultDevice.description, pixels: await tf.browser.fromPixels(canvas).array() };
}
