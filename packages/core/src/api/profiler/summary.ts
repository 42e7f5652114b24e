import { formatShape } from "../../tensor/index.ts";
import type { ProfileInfo } from "./results.ts";

const COLUMN_WIDTH = 9;

function formatTime(milliseconds: number | undefined): string {
  return milliseconds?.toFixed(3) ?? "?";
}

/** A row for each distinct kernel, the slowest first, and then the totals. */
export function formatSummary({ kernels, wallMs, kernelMs, compileMs, peakDeviceBytes }: ProfileInfo): string {
  const rows = new Map<string, { runs: number; time: number | undefined }>();
  for (const { name, device, outputShapes, kernelTimeMs } of kernels) {
    const label = `${device}  ${name} -> ${outputShapes.map(formatShape).join(", ")}`;
    const { runs, time = 0 } = rows.get(label) ?? { runs: 0 };
    rows.set(label, { runs: runs + 1, time: kernelTimeMs === undefined ? undefined : time + kernelTimeMs });
  }
  const line = (time: string, runs: number | string, label: string) =>
    `${time.padStart(COLUMN_WIDTH)}${String(runs).padStart(COLUMN_WIDTH)}  ${label}`;
  const slowestFirst = [...rows].sort(([, a], [, b]) => (b.time ?? 0) - (a.time ?? 0));
  return [
    line("ms", "runs", "kernel"),
    ...slowestFirst.map(([label, { runs, time }]) => line(formatTime(time), runs, label)),
    line(formatTime(kernelMs), kernels.length, "in all"),
    `${formatTime(wallMs)} ms of wall time, ${formatTime(compileMs)} of it compiling; at most ${peakDeviceBytes} bytes on a device`,
  ].join("\n");
}
