// Checks the size of what loads before the first op: the entry, the backend that `init` loads, and their imports.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { gzipSync } from "node:zlib";
import { BACKENDS } from "./chunks.ts";
import { BUDGET, buildLibrary } from "./library.ts";

const folder = mkdtempSync(join(tmpdir(), "eagerflow-size-"));
const chunks = await buildLibrary(folder).finally(() => rmSync(folder, { recursive: true }));

function loadedWith(backend: string): Set<(typeof chunks)[number]> {
  const holder = chunks.find(({ moduleIds }) => moduleIds.some((id) => id.endsWith(backend)));
  if (holder === undefined) throw new Error(`No chunk holds ${backend}`);
  const loaded = new Set([...chunks.filter(({ fileName }) => fileName === "index.js"), holder]);
  // A set's iterator also visits what is added on the way.
  for (const { imports } of loaded) {
    for (const chunk of chunks) if (imports.includes(chunk.fileName)) loaded.add(chunk);
  }
  return loaded;
}

const kilobytes = (bytes: number): string => `${(bytes / 1000).toFixed(1)} kB`;
const starts = Object.entries(BACKENDS).map(([device, backend]) => ({ device, loaded: loadedWith(backend), total: 0 }));
for (const chunk of chunks) {
  const size = gzipSync(chunk.code).length;
  const needing = starts.filter(({ loaded }) => loaded.has(chunk));
  for (const start of needing) start.total += size;
  const when = needing.map(({ device }) => device).join(", ") || "on demand";
  console.log(`${kilobytes(size).padStart(9)}  ${chunk.fileName} (${when})`);
}
for (const { device, total } of starts) {
  console.log(`${kilobytes(total)} gzipped loads before the first ${device} op; the budget is ${kilobytes(BUDGET)}`);
  if (total > BUDGET) process.exitCode = 1;
}
