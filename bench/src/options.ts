// The benchmark's command line.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import process from "node:process";
import { parseArgs } from "node:util";
import { root } from "../../scripts/hosts/programs.ts";
import { type EngineName, engineNames, engines } from "./engines/index.ts";
import type { Job } from "./job.ts";
import { workloadNames } from "./workloads/index.ts";

const USAGE = `usage: npm run bench -- [options]
  --device D       cpu (the default) or gpu
  --host H         chromium (the default), node or deno
  --only a,b       of: ${workloadNames.join(" ")}
  --engines a,b    of: ${engineNames.join(" ")}
  --size S         small (the default), large (for a hardware GPU) or tiny (for SwiftShader and smoke tests)
  --odd SEED       move every size to a nearby odd one
  --lib FILE       another build of eagerflow than dist/index.js
  --json FILE      write every sample and count
  --threads N      CPU threads for each engine (2). With 1, a page is not cross-origin isolated
  --seconds S      time spent sampling each cell, after half as much warm-up (2)
  --samples N      least samples for each cell (5)
  --rounds N       measure each row N times, engines interleaved, and keep the median round (1)
  --settle S       on the GPU, wait up to S seconds after the warm-up for the tuner to finish (0)
  --host-only      on Dawn's null backend, which runs nothing: the time in JavaScript and in WebGPU's calls
  --timeout S      for each cell (180)
  --verbose        show what the engines log`;

export interface Options extends Omit<Job, "workload" | "engine"> {
  host: "chromium" | "node" | "deno";
  only: string[];
  engines: EngineName[];
  lib: string;
  json?: string;
  rounds: number;
  timeout: number;
  verbose?: boolean;
}

function fail(message: string): never {
  console.error(`${message}\n\n${USAGE}`);
  process.exit(2);
}

function parseFlags() {
  const text = { type: "string" } as const;
  const flag = { type: "boolean" } as const;
  const selection = { device: text, host: text, only: text, engines: text, size: text, odd: text };
  const timing = { threads: text, seconds: text, samples: text, rounds: text, timeout: text, settle: text };
  try {
    return parseArgs({
      options: { ...selection, ...timing, lib: text, json: text, "host-only": flag, verbose: flag, help: flag },
    }).values;
  } catch (error) {
    fail((error as Error).message);
  }
}

function oneOf<const T extends string>(flag: string, value: string, allowed: readonly T[]): T {
  return allowed.find((choice) => choice === value) ?? fail(`--${flag}: unknown "${value}"`);
}

function atLeast(flag: string, value: string, least: number): number {
  return Number(value) >= least ? Number(value) : fail(`--${flag} needs a number, at least ${least}`);
}

/** npm runs a script at the package's root, and names the folder that the user was in. */
const userPath = (path: string): string => resolve(process.env.INIT_CWD ?? ".", path);

export function readOptions(): Options {
  const flags = parseFlags();
  if (flags.help) {
    console.log(USAGE);
    process.exit(0);
  }
  const lib = flags.lib ? userPath(flags.lib) : join(root, "dist/index.js");
  if (!existsSync(lib)) fail(`--lib: ${lib} does not exist`);
  const hostOnly = flags["host-only"];
  const device = oneOf("device", flags.device ?? (hostOnly ? "gpu" : "cpu"), ["cpu", "gpu"]);
  const host = oneOf("host", flags.host ?? (hostOnly ? "node" : "chromium"), ["chromium", "node", "deno"]);
  if (hostOnly && (device !== "gpu" || host !== "node")) fail("--host-only needs --device gpu and --host node");
  const named = flags.engines?.split(",").map((name) => oneOf("engines", name, engineNames));
  const chosen = named ?? engineNames.filter((name) => !engines[name].isOptional);
  return {
    device,
    host,
    hostOnly,
    settle: atLeast("settle", flags.settle ?? "0", 0),
    only: flags.only?.split(",").map((name) => oneOf("only", name, workloadNames)) ?? workloadNames,
    engines: chosen.filter((name) => device === "gpu" || !engines[name].needsGpu),
    size: oneOf("size", flags.size ?? "small", ["tiny", "small", "large"]),
    odd: flags.odd,
    lib,
    json: flags.json && userPath(flags.json),
    threads: atLeast("threads", flags.threads ?? "2", 1),
    seconds: atLeast("seconds", flags.seconds ?? "2", 0),
    samples: atLeast("samples", flags.samples ?? "5", 1),
    rounds: atLeast("rounds", flags.rounds ?? "1", 1),
    timeout: atLeast("timeout", flags.timeout ?? "180", 1),
    verbose: flags.verbose,
  };
}
