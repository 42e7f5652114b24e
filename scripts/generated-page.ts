import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";

/** Writes a page of docs/. With --check, fails instead if it is out of date. `script` is the one that writes it. */
export function writePage(name: string, script: string, text: string): void {
  const page = new URL(`../docs/${name}`, import.meta.url);
  if (!process.argv.includes("--check")) {
    writeFileSync(page, text);
  } else if (readFileSync(page, "utf8") !== text) {
    console.error(`docs/${name} is out of date; run \`npm run ${script}\``);
    process.exitCode = 1;
  }
}
