// The entry point that Jazzer calls. An input's first byte chooses the parser.
import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import * as tf from "eagerflow";
import { Choices } from "./edits.ts";
import { check } from "./target.ts";
import { drawInputs, TARGETS } from "./targets.ts";

const { FUZZ_FOLDER: folder = "", FUZZ_ONLY: only = "" } = process.env;
const names = Object.keys(TARGETS);
const isChosen = (name: string) => new RegExp(only).test(name);
const totals = Object.fromEntries(names.filter(isChosen).map((name) => [name, { tried: 0, accepted: 0, failed: 0 }]));
const faults = new Set<string>();
const ready = tf.init({ device: "CPU", threads: 1 });

function keep(subfolder: string, bytes: Uint8Array): string {
  mkdirSync(join(folder, subfolder), { recursive: true });
  const path = join(folder, subfolder, createHash("sha1").update(bytes).digest("hex"));
  writeFileSync(path, bytes);
  return path;
}

for (const [number, name] of names.entries()) {
  const inputs = isChosen(name) ? (TARGETS[name].seeds ?? drawInputs(TARGETS[name], 1, 16)) : [];
  for (const input of inputs) keep("corpus", Uint8Array.from([number, ...input]));
}

/** A fault is kept, once for each place that throws, and the search goes on. */
export async function fuzz(data: Uint8Array): Promise<void> {
  const input = new Choices(Uint8Array.from(data));
  const name = input.among(names);
  if (!isChosen(name)) return;
  await ready;
  const total = totals[name];
  try {
    total.accepted += Number(await check(TARGETS[name], input));
  } catch (error) {
    total.failed++;
    const lines = String((error as Error).stack).split("\n");
    const place = `${name} ${lines.find((line) => /^\s+at /.test(line))}`;
    if (!faults.has(place)) console.log(`${name}: ${keep("findings", data)}\n${lines.slice(0, 5).join("\n")}`);
    faults.add(place);
  }
  // The fuzzer ends the process with no warning.
  if (++total.tried % 10 === 1 || total.failed > 0) writeFileSync(join(folder, "totals.json"), JSON.stringify(totals));
}
