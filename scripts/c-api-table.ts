// Writes docs/c-api-functions.md from TensorFlow's headers and the exports. With --check, fails instead if the page is out of date.
import { readFileSync } from "node:fs";
import * as capi from "eagerflow/capi";
import { writePage } from "./generated-page.ts";

interface Entry {
  readonly name: string;
  readonly header: string;
  readonly required: boolean;
  readonly why?: string;
  readonly async?: boolean;
  /** Set for an entry point that a plugin exports. */
  readonly exportedBy?: string;
}

const entries: Entry[] = JSON.parse(readFileSync(new URL("../test/capi/functions.json", import.meta.url), "utf8"));
const exported = entries.filter(({ name }) => name in capi);
const entryPoints = entries.filter(({ exportedBy }) => exportedBy);
const leftOut = entries.filter((entry) => !exported.includes(entry) && !entryPoints.includes(entry));

function rowsBy(list: readonly Entry[], keyOf: (entry: Entry) => string): string {
  const cellFor = (key: string) =>
    list.filter((entry) => keyOf(entry) === key).map((entry) => `${entry.async ? "*await* " : ""}\`${entry.name}\``);
  return [...new Set(list.map(keyOf))].map((key) => `| ${key} | ${cellFor(key).join(", ")} |`).join("\n");
}

const missing = leftOut.filter(({ required }) => required).map(({ name }) => name);
if (missing.length > 0) throw new Error(`These functions are not exported: ${missing.join(", ")}`);

writePage(
  "c-api-functions.md",
  "docs:capi",
  `# The C API's functions

\`npm run docs:capi\` generates this page. TensorFlow 2.19.1's headers declare ${entries.length} functions. [\`eagerflow/capi\`](c-api.md)
exports ${exported.length}, plugins export ${entryPoints.length} (${entryPoints.map(({ name }) => `\`${name}\``).join(", ")}), and ${leftOut.length} are left out.

## Left out

Each needs something native, which a JavaScript program does not have.

| Why | Functions |
| --- | --- |
${rowsBy(leftOut, ({ why }) => why as string)}

## Exported

One marked *await* returns a promise.

| Header in \`tensorflow/c\` | Functions |
| --- | --- |
${rowsBy(exported, ({ header }) => `\`${header}\``)}
`,
);
