// `npm run fuzz:parsers -- [--only PATTERN] [--seconds N] [--folder PATH] [FINDING...]`. Given findings, it replays them.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import process from "node:process";
import { parseArgs } from "node:util";
import { build } from "esbuild";

const { values: options, positionals: findings } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: "string", default: "" },
    seconds: { type: "string", default: "60" },
    folder: { type: "string", default: join(tmpdir(), "eagerflow-fuzz") },
  },
});
const folder = resolve(options.folder);
const [bundle, corpus, totals] = ["guided.cjs", "corpus", "totals.json"].map((name) => join(folder, name));
mkdirSync(corpus, { recursive: true });
rmSync(totals, { force: true });

await build({
  entryPoints: ["test/fuzz/parsers/guided.ts"],
  outfile: bundle,
  bundle: true,
  platform: "node",
  target: "es2022",
  external: ["webgpu"],
  logLevel: "error",
});

const limits = [`-max_total_time=${options.seconds}`, "-max_len=4096", "-rss_limit_mb=4096"];
const engine = [...limits, `-artifact_prefix=${folder}/`, "-verbosity=0"];
const settings = ["--timeout=20000", "--disable_bug_detectors=.*", "--includes=guided.cjs", "--excludes=node_modules"];
const inputs = findings.length > 0 ? findings : [corpus];
const jazzer = "node_modules/@jazzer.js/core/dist/cli.js";
// Jazzer needs glibc 2.38, so on an older Linux this names a Node that has it.
const node = process.env.FUZZ_NODE ?? process.execPath;
const { status } = spawnSync(node, [jazzer, bundle, ...settings, "--", ...engine, ...inputs], {
  stdio: "inherit",
  env: { ...process.env, FUZZ_FOLDER: folder, FUZZ_ONLY: options.only },
});

const counts: Record<string, { failed: number }> = existsSync(totals) ? JSON.parse(readFileSync(totals, "utf8")) : {};
console.table(counts);
process.exit(status === 0 && Object.values(counts).every(({ failed }) => failed === 0) ? 0 : 1);
