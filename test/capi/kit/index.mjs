// What every scenario receives as its third argument: shorthands written on top of the C API.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { basics, fill, text, utf8 } from "./basics.mjs";
import { eager } from "./eager.mjs";
import { extensions } from "./extensions.mjs";
import { graphs } from "./graphs.mjs";
import { encode, pick } from "./wire.mjs";

/** `tmp` is an empty folder, for programs that write files. */
export function makeKit(c, tmp) {
  const host = {
    tmp,
    fixture: (name) => fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url)),
    readFile: (name) => new Uint8Array(readFileSync(name)),
    writeFile(name, data) {
      mkdirSync(dirname(name), { recursive: true });
      writeFileSync(name, data);
    },
  };
  const base = basics(c);
  return {
    ...{ utf8, text, fill, encode, pick, texts: (...args) => pick(...args).map(text) },
    ...host,
    ...base,
    ...eager(c, base),
    ...graphs(c, base),
    ...extensions(c, base, host),
  };
}
