// Checks the size of what loads before the first op: the entry, the GPU backend, and what those import statically.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { gzipSync } from "node:zlib";
import { buildLibrary } from "./library.ts";

const BUDGET = 150_000;
/** `init` loads a backend, so its chunks count even when they are imported dynamically. */
const BACKEND = /packages\/kernels-(wgsl|cpu)\/src\/index\.ts$/;

const folder = mkdtempSync(join(tmpdir(), "eagerflow-size-"));
const chunks = await buildLibrary(folder).finally(() => rmSync(folder, { recursive: true }));

const loaded = new Set(
  chunks.filter(({ fileName, moduleIds }) => fileName === "index.js" || moduleIds.some((id) => BACKEND.test(id))),
);
// A set's iterator also visits what is added on the way.
for (const { imports } of loaded) {
  for (const chunk of chunks) if (imports.includes(chunk.fileName)) loaded.add(chunk);
}

const kilobytes = (bytes: number): string => `${(bytes / 1000).toFixed(1)} kB`;
let total = 0;
for (const chunk of chunks) {
  const size = gzipSync(chunk.code).length;
  if (loaded.has(chunk)) total += size;
  console.log(`${kilobytes(size).padStart(9)}  ${chunk.fileName}${loaded.has(chunk) ? "" : " (on demand)"}`);
}
console.log(`${kilobytes(total)} gzipped loads before the first op; the budget is ${kilobytes(BUDGET)}`);
if (total > BUDGET) process.exitCode = 1;
