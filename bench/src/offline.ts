// The entry of the offline bundle. It runs parts one by one, each for under ten minutes, and writes their JSON.
import { spawn } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, resolve } from "node:path";
import process from "node:process";
import { root } from "../../scripts/hosts/programs.ts";
import { geometricMean, type Summary } from "./scores.ts";
import { workloadNames } from "./workloads/index.ts";

const LIMIT_SECONDS = 560;
const MODELS_FROM = workloadNames.indexOf("mobilenet");
const ROWS = { kernels: workloadNames.slice(0, MODELS_FROM), models: workloadNames.slice(MODELS_FROM) };
const SIZES = ["tiny", "small", "large"];
const DEFAULT_PARTS = ["conformance", "small-kernels", "small-models", "large-kernels", "large-models"];
const PARTS = ["conformance", ...SIZES.flatMap((size) => Object.keys(ROWS).map((rows) => `${size}-${rows}`))];
const USAGE = `usage: ./run [PART...] [-- OPTIONS FOR THE BENCHMARK]
  parts: ${PARTS.join(" ")} (by default all but the tiny ones)
  The JSON goes to the folder that OUT names, by default ./results.`;

const out = resolve(process.env.OUT ?? "results");

/** How to stop each script that is running. */
const running = new Set<() => void>();
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.on(signal, () => {
    for (const stop of running) stop();
    process.exit(130);
  });
}

/** Runs a script until `deadline`, and gives what it printed and whether it ended by itself. */
function runScript(script: string, args: string[], deadline: number) {
  const child = spawn(process.execPath, [join(root, "bench/dist", script), ...args], {
    detached: true,
    stdio: ["ignore", "pipe", "inherit"],
  });
  // Its own children are in its process group.
  const stop = () => process.kill(-(child.pid as number), "SIGKILL");
  const timer = setTimeout(stop, deadline - Date.now());
  running.add(stop);
  let output = "";
  child.stdout.on("data", (chunk) => {
    output += chunk;
  });
  return new Promise<{ output: string; status: number | null }>((done) => {
    child.on("close", (status) => {
      clearTimeout(timer);
      running.delete(stop);
      done({ output, status });
    });
  });
}

/** Compiling takes most of the time, so families run side by side. */
async function runConformance(deadline: number): Promise<boolean> {
  const cases = join(root, "test/conformance");
  const families: string[] = JSON.parse(readFileSync(join(root, "families.json"), "utf8"));
  const waiting = ["schedules", ...families];
  const suites: Record<string, unknown> = {};
  let isRight = true;
  async function work(): Promise<void> {
    for (let name = waiting.shift(); name !== undefined; name = waiting.shift()) {
      const { output, status } = await (name === "schedules"
        ? runScript("schedules.js", [], deadline)
        : runScript("conformance.js", ["--device", "GPU", "--cases", cases, "--family", name], deadline));
      const [line = "did not finish", ...counts] = /(\d+) passed, (\d+) failed, (\d+) skipped/.exec(output) ?? [];
      const [passed, failed, skipped] = counts.map(Number);
      suites[name] = {
        isFinished: counts.length > 0,
        passed,
        failed,
        skipped,
        failures: output.match(/^FAIL .*/gm) ?? [],
      };
      isRight &&= status === 0;
      console.log(`${name}: ${line}`);
    }
  }
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  writeFileSync(join(out, "conformance.json"), JSON.stringify({ isRight, suites }, null, 1));
  return isRight;
}

/** The means over both parts of a size, as far as they have run. */
function summarizeSize(size: string): void {
  const files = Object.keys(ROWS).map((rows) => join(out, `${size}-${rows}.json`));
  const records = files.filter(existsSync).map((file) => JSON.parse(readFileSync(file, "utf8")));
  const contests: Record<string, Summary["ratios"]> = {};
  for (const { title, ratios } of records.flatMap(({ summary }): Summary[] => summary)) {
    contests[title] = { ...contests[title], ...ratios };
  }
  const measured = records.flatMap(({ rows }) => rows.map(({ name }: { name: string }) => name));
  const missing = workloadNames.filter((name) => !measured.includes(name));
  const summary = Object.entries(contests).map(([title, ratios]) => ({
    title,
    geomean: geometricMean(Object.values(ratios)),
    ratios,
  }));
  writeFileSync(join(out, `${size}.json`), JSON.stringify({ summary, missing }, null, 1));
}

async function runBenchmark(part: string, options: string[], deadline: number): Promise<boolean> {
  const [size, rows] = part.split("-") as [string, keyof typeof ROWS];
  const file = join(out, `${part}.json`);
  const timing = size === "tiny" ? "--seconds 0 --samples 1" : "--seconds 0.3 --samples 3 --settle 4";
  const args = `--device gpu --host node --size ${size} --only ${ROWS[rows]} --timeout 60 ${timing}`.split(" ");
  rmSync(file, { force: true });
  const { output, status } = await runScript("main.js", [...args, "--json", file, ...options], deadline);
  console.log(status === null ? `${part} ran out of time; ${file} has the rows that it finished` : output);
  summarizeSize(size);
  return status === 0;
}

const args = process.argv.slice(2);
const cut = args.includes("--") ? args.indexOf("--") : args.length;
const parts = cut > 0 ? args.slice(0, cut) : DEFAULT_PARTS;
if (!parts.every((part) => PARTS.includes(part))) {
  console.error(USAGE);
  process.exit(2);
}
mkdirSync(out, { recursive: true });
for (const part of parts) {
  console.log(`=== ${part}`);
  const deadline = Date.now() + 1000 * LIMIT_SECONDS;
  const isRight = await (part === "conformance"
    ? runConformance(deadline)
    : runBenchmark(part, args.slice(cut + 1), deadline));
  if (!isRight) process.exitCode = 1;
}
