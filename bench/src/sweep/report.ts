// The sweep's rows as text.
import { geometricMean } from "../timing.ts";

/** Times are in microseconds. A library that cannot run the call has none. */
export interface Row {
  readonly op: string;
  readonly dtype: string;
  readonly size: "small" | "large";
  readonly isGradient: boolean;
  readonly shapes: string;
  readonly ours: number;
  readonly native?: number;
  readonly tfjs?: number;
  readonly copy?: number;
}

/** How many times slower than each yardstick a row may be. */
const ALLOWED = { native: 4, tfjs: 1 };
const WORST_ROWS = 10;

export function describe({ op, dtype, size, isGradient, shapes, ours, ...others }: Row): string {
  const ratios = Object.entries(others).map(([name, time]) => `${(ours / time).toFixed(2)} x ${name}`);
  return `${op}${isGradient ? " gradient" : ""}, ${dtype}, ${size} ${shapes}: ${[`${ours.toFixed(1)} µs`, ...ratios].join(", ")}`;
}

export function summarize(rows: readonly Row[]): string {
  const lines = [
    `${rows.length} rows of ${new Set(rows.map(({ op }) => op)).size} ops. Ratios are our time over theirs.`,
  ];
  for (const yardstick of ["native", "tfjs"] as const) {
    const ratioOf = (row: Row) => row.ours / (row[yardstick] as number);
    const compared = rows.filter((row) => row[yardstick] !== undefined).sort((a, b) => ratioOf(b) - ratioOf(a));
    for (const size of ["small", "large"]) {
      for (const isGradient of [false, true]) {
        const ratios = compared.filter((row) => row.size === size && row.isGradient === isGradient).map(ratioOf);
        if (ratios.length === 0) continue;
        const over = ratios.filter((ratio) => ratio > ALLOWED[yardstick]).length;
        lines.push(
          `${yardstick}, ${size} ${isGradient ? "gradients" : "ops"}: ${ratios.length} rows, ` +
            `geometric mean ${geometricMean(ratios).toFixed(2)}, ${over} over ${ALLOWED[yardstick]}`,
        );
      }
    }
    lines.push(...compared.slice(0, WORST_ROWS).map((row) => `  ${describe(row)}`));
  }
  return lines.join("\n");
}
