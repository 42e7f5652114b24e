// Measures each workload on each engine, checks that the engines agree, and prints the table.
import { writeFileSync } from "node:fs";
import os from "node:os";
import process from "node:process";
import { selectAdapter } from "../../scripts/hosts/adapter.ts";
import { type EngineName, engines, isOurs } from "./engines/index.ts";
import { type Host, openHost } from "./hosts.ts";
import { type Cell, type Job, median } from "./job.ts";
import { type Options, readOptions } from "./options.ts";
import { cellText, render } from "./report.ts";
import { type Cells, confirmed, crossCheck, type Row, summarize } from "./scores.ts";
import { type Work, workOf } from "./work.ts";
import { instantiate, type Workload } from "./workloads/index.ts";

function jobFor(workload: Workload, engine: EngineName, options: Options): Job {
  const { device, size, odd, threads, seconds, samples, settle, hostOnly } = options;
  return { workload: workload.name, engine, device, size, odd, threads, seconds, samples, settle, hostOnly };
}

/** One cell from several rounds of it: the first failure, else the median round. */
function merge(rounds: Cell[]): Cell {
  const failed = rounds.find((round) => round.error);
  if (failed || rounds.length === 1) return failed ?? rounds[0];
  const times = rounds.map((round) => round.ms ?? NaN);
  const middle = rounds[times.indexOf(times.toSorted((a, b) => a - b)[times.length >> 1])];
  return { ...middle, ms: median(times), rounds: times, samples: rounds.flatMap((round) => round.samples ?? []) };
}

/** Where no two libraries agree yet, runs others on Node's CPU, untimed, until two do. */
async function callWitnesses(workload: Workload, cells: Cells, options: Options): Promise<Cells> {
  const host = await openHost({ ...options, host: "node", verbose: false });
  const ran = [...cells].filter(([, cell]) => cell.digests);
  const candidates: EngineName[] = workload.trains
    ? ["jax-jit", "tfjs", "tfjs-js"]
    : [options.device === "gpu" ? "ort-witness" : "ort", "tfjs"];
  const witnesses: Cells = new Map();
  for (const name of candidates) {
    if (ran.length === 0 || confirmed(new Map([...ran, ...witnesses])).length > 0) break;
    if (ran.some(([other]) => engines[other].family === engines[name].family)) continue;
    witnesses.set(name, await host.run({ ...jobFor(workload, name, options), device: "cpu", witness: true }));
  }
  return witnesses;
}

async function measureRow(host: Host, workload: Workload, options: Options): Promise<Row> {
  const names = options.engines.filter((name) => !(workload.trains && engines[name].cannotTrain));
  const columns = names.map((name) => ({ name, rounds: [] as Cell[] }));
  // A cold start gives one sample a round.
  const roundCount = workload.isCold ? Math.max(options.rounds, Math.min(3, options.samples)) : options.rounds;
  for (let round = 0; round < roundCount; round++) {
    for (const { name, rounds } of round % 2 ? columns.toReversed() : columns) {
      if (rounds.at(-1)?.error) continue;
      const start = Date.now();
      const cell = await host.run(jobFor(workload, name, options), workload.isCold);
      rounds.push(cell);
      console.error(`${workload.name} / ${name}: ${cellText(cell)} (${((Date.now() - start) / 1000).toFixed(1)} s)`);
      if (options.verbose && cell.error) console.error(cell.stack ?? cell.error);
    }
  }
  const cells: Cells = new Map(columns.map(({ name, rounds }) => [name, merge(rounds)]));
  crossCheck(cells, await callWitnesses(workload, cells, options));
  const { name, note, isScored } = workload;
  return { name, note, isScored, loadAverage: os.loadavg()[0], work: workOf(workload), cells };
}

async function measurePeak(host: Host, options: Options): Promise<Work | undefined> {
  if (options.hostOnly) return undefined;
  const { peak, error } = await host.run({
    ...jobFor(instantiate("round-trip", options), "eagerflow", options),
    peak: true,
  });
  if (error) console.error(`The device's peak is unknown: ${error}`);
  return peak;
}

function writeRecord(
  file: string,
  rows: Row[],
  peak: Work | undefined,
  { lib: _lib, json: _json, ...settings }: Options,
): void {
  const machine = { cpu: os.cpus()[0]?.model, cores: os.availableParallelism() };
  const toJson = (key: string, value: unknown) => {
    if (key === "stack" || key === "digests") return undefined;
    return value instanceof Map ? Object.fromEntries(value) : value;
  };
  writeFileSync(
    file,
    JSON.stringify({ settings, machine, peak, rows, summary: summarize(rows, settings.engines) }, toJson),
  );
}

const options = readOptions();
if (options.hostOnly) process.env.BENCH_DAWN_OPTIONS = "backend=null";
else if (options.device === "gpu" && options.host === "node") selectAdapter();
const host = await openHost(options);
const rows: Row[] = [];
const peak = await measurePeak(host, options);
try {
  for (const name of options.only) {
    rows.push(await measureRow(host, instantiate(name, options), options));
    if (options.json) writeRecord(options.json, rows, peak, options);
  }
} finally {
  await host.close();
}
console.log(render(rows, options, peak));
if (rows.some(({ cells }) => [...cells].some(([name, cell]) => isOurs(name) && cell.error))) process.exitCode = 1;
