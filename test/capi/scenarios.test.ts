import { readdirSync, readFileSync } from "node:fs";
import * as capi from "eagerflow/capi";
import { expect, test } from "vitest";
import { expectedTranscript, scenarios, transcriptOf } from "./runner.ts";

const c = { ...capi };

test.each(scenarios)("%s logs what it does on libtensorflow", async (name) => {
  expect(await transcriptOf(name, c)).toBe(expectedTranscript(name));
});

test("every exported function is called by some test", () => {
  const folder = new URL(".", import.meta.url);
  const files = readdirSync(folder, { recursive: true }).filter((file) => /\.(ts|mjs)$/.test(file));
  const source = files.map((file) => readFileSync(new URL(file, folder), "utf8")).join("\n");
  const functions = Object.keys(c).filter((name) => typeof c[name] === "function");
  // These families are called by computed name.
  const uncalled = functions.filter((name) => !source.includes(`c.${name}(`) && !/^TF_Delete|(En|Dis)able/.test(name));
  expect(uncalled).toEqual([]);
});
