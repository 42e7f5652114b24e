// Prints the results as Markdown tables.
import type { EngineName } from "./engines/index.ts";
import type { Cell } from "./job.ts";
import type { Options } from "./options.ts";
import { bestPeer, contestsOf, type Row, ratio, summarize } from "./scores.ts";
import { measuresOf, rateOf, UNITS, type Work } from "./work.ts";

const TIMES_LEGEND =
  "Median ms. ~ spread over 25%   ? no second library to check against   * deferred work, so timed with a full read";
const COUNTS_LEGEND =
  "Per iteration, with one read: dispatches/submits/buffers/bind groups; p = pipelines in all (+ new ones each iteration)";

function table(header: string[], body: string[][]): string {
  const widths = header.map((_, i) => Math.max(...[header, ...body].map((line) => line[i].length)));
  const pad = (text: string, i: number) => (i === 0 ? text.padEnd(widths[i]) : text.padStart(widths[i]));
  const rule = widths.map((width) => "-".repeat(width));
  return [header, rule, ...body].map((line) => `| ${line.map(pad).join(" | ")} |`).join("\n");
}

export function cellText(cell: Cell | undefined): string {
  if (!cell) return "-";
  const { error, ms = NaN, samples = [], checked, readInFull } = cell;
  if (error) return /^(timeout|WRONG|CACHED)/.exec(error)?.[1] ?? "failed";
  const sorted = samples.toSorted((a, b) => a - b);
  const quarter = sorted.length >> 2;
  const isNoisy = sorted[sorted.length - 1 - quarter] - sorted[quarter] > 0.25 * ms;
  return `${isNoisy ? "~" : ""}${threeDigits(ms)}${checked === false ? "?" : ""}${readInFull ? "*" : ""}`;
}

function countsText(cell: Cell | undefined): string {
  if (!cell?.counts) return "-";
  const { dispatches, submits, buffers, bindGroups, pipelines, recompiled } = cell.counts;
  return `${dispatches}/${submits}/${buffers}/${bindGroups} p${pipelines}${recompiled ? `+${recompiled}` : ""}`;
}

function heading(rows: Row[], { device, host, size, odd }: Options): string {
  const facts = rows.flatMap((row) =>
    [...row.cells].map(([name, { adapter, threads }]) =>
      device === "gpu" ? adapter : threads && `${name} ${threads}`,
    ),
  );
  const setting = `${device} on ${host}, size ${size}${odd === undefined ? "" : `, odd ${odd}`}`;
  const distinct = [...new Set(facts)].filter(Boolean).join(", ");
  return distinct ? `${setting}; ${device === "gpu" ? "adapter" : "threads"}: ${distinct}` : setting;
}

function problems(row: Row): string[] {
  return [...row.cells].flatMap(([name, { error, gpuError }]) => {
    const messages = [error, gpuError && `WebGPU: ${gpuError}`].flatMap(
      (message) => message?.replace(/\s+/g, " ").slice(0, 220) ?? [],
    );
    return messages.length > 0 ? [`${row.name} / ${name}: ${messages.join("; ")}`] : [];
  });
}

function threeDigits(value: number): string {
  return value >= 100 ? value.toFixed(0) : value.toPrecision(3);
}

function rateText({ work }: Row, cell: Cell | undefined, peak: Work): string {
  const ms = cell?.kernelMs || cell?.ms;
  if (!ms || cell?.error) return "-";
  const { rate, unit, share } = rateOf(work, ms, peak);
  return `${threeDigits(ms)}${cell?.kernelMs ? "" : "w"} ms ${threeDigits(rate)} ${unit} ${Math.round(100 * share)}%`;
}

function rates(rows: Row[], columns: EngineName[], peak: Work): string[] {
  const peaks = measuresOf(peak).map((measure) => `${threeDigits((peak[measure] as number) / 1e9)} ${UNITS[measure]}`);
  const legend = `Kernel time (w = wall time), rate, and share of the peak: ${peaks.join(", ")}`;
  const body = rows
    .filter(({ name }) => name !== "first-result")
    .map((row) => [row.name, ...columns.map((name) => rateText(row, row.cells.get(name), peak))]);
  return [legend, table(["workload", ...columns], body)];
}

export function render(rows: Row[], options: Options, peak?: Work): string {
  const columns = options.engines;
  const contests = contestsOf(columns);
  const times = table(
    ["workload", "size", ...columns, "best peer", ...contests.map(({ column }) => column)],
    rows.map((row) => [
      row.name,
      row.note,
      ...columns.map((name) => cellText(row.cells.get(name))),
      bestPeer(row, false)?.name ?? "-",
      ...contests.map((contest) => ratio(row, contest)?.toFixed(2) ?? "-"),
    ]),
  );
  const counts = table(
    ["workload", ...columns],
    rows.map((row) => [row.name, ...columns.map((name) => countsText(row.cells.get(name)))]),
  );
  const scores = summarize(rows, columns).map(
    ({ title, geomean, worst, worstWorkload }) =>
      `${title}: geomean ${geomean.toFixed(2)} worst ${worst.toFixed(2)} (${worstWorkload})`,
  );
  const sections = [
    heading(rows, options),
    TIMES_LEGEND,
    times,
    ...(options.device === "gpu" ? [COUNTS_LEGEND, counts] : []),
    ...(peak ? rates(rows, columns, peak) : []),
    rows.flatMap(problems).join("\n"),
    scores.join("\n"),
  ];
  return sections.filter(Boolean).join("\n\n");
}
