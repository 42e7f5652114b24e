// `npm start`: builds the library, and runs the digits example on it.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import process from "node:process";
import { offersAdapter, selectAdapter } from "./hosts/adapter.ts";
import { ensureChromium } from "./hosts/install-chromium.ts";
import { root } from "./hosts/programs.ts";
import { buildLibrary } from "./library.ts";

const args = process.argv.slice(2);
const device = /--device[ =](\w+)/.exec(args.join(" "))?.[1].toUpperCase();
if (device === "GPU" && !selectAdapter()) {
  ensureChromium();
  selectAdapter();
}
// `init` would choose the CPU too, but only after Dawn had printed a warning for each driver that it rejects.
if (device === undefined && !offersAdapter()) args.unshift("--device", "CPU");
await buildLibrary();

const env = { ...process.env, TSX_TSCONFIG_PATH: join(root, "examples/tsconfig.json") };
const example = ["--import", import.meta.resolve("tsx"), join(root, "examples/digits/main.ts"), ...args];
// npm runs a script at the package's root, and names the folder that the user was in.
const cwd = process.env.INIT_CWD;
process.exitCode = spawnSync(process.execPath, example, { cwd, env, stdio: "inherit" }).status ?? 1;
