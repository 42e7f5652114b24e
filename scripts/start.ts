// `npm start`: builds the library, and runs the digits example on it.
import { spawnSync } from "node:child_process";
import process from "node:process";
import { selectAdapter } from "./hosts/adapter.ts";
import { ensureChromium } from "./hosts/install-chromium.ts";
import { buildLibrary } from "./library.ts";

const args = process.argv.slice(2);
if (/--device[ =]gpu\b/i.test(args.join(" ")) && !selectAdapter()) {
  ensureChromium();
  selectAdapter();
}
await buildLibrary();

const env = { ...process.env, TSX_TSCONFIG_PATH: "examples/tsconfig.json" };
const example = ["--import", "tsx", "examples/digits/main.ts", ...args];
process.exitCode = spawnSync(process.execPath, example, { env, stdio: "inherit" }).status ?? 1;
