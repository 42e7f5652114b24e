// Chooses the tile of a contraction. docs/gpu-backend.md has the measurements.
import type { Target } from "../target.ts";
import { powerOfTwo } from "./analysis.ts";

export interface Tile {
  /** The results of one workgroup, and of one thread. All are multiples of four. */
  readonly rows: number;
  readonly columns: number;
  readonly threadRows: number;
  readonly threadColumns: number;
  /** Sets of threads in a workgroup that have the same results, and take turns along the depth. */
  readonly slices: number;
  /** How far each slice goes between two barriers. */
  readonly depth: number;
  /** Workgroups that have the same results. More than one needs a second pass. */
  readonly parts: number;
}

export interface ProductSize {
  readonly batch: number;
  readonly rows: number;
  readonly columns: number;
  readonly depth: number;
}

export function chooseTile(size: ProductSize, target: Target): Tile | undefined {
  if (size.rows < 8 || size.columns < 8 || size.rows * size.columns * size.depth < 1 << 15) return undefined;
  let rows = powerOfTwo(size.rows, 16, 128);
  let columns = powerOfTwo(size.columns, 16, 128);
  const groups = () => size.batch * Math.ceil(size.rows / rows) * Math.ceil(size.columns / columns);
  const mostParts = size.depth >= 2048 ? size.depth / 256 : 1;
  while (groups() * mostParts < target.cores && Math.max(rows, columns) > 32) {
    if (rows > columns) rows /= 2;
    else columns /= 2;
  }
  const parts = Math.max(1, Math.floor(Math.min(mostParts, (2 * target.cores) / groups())));
  const threadRows = rows * columns >= 8192 ? 8 : 4;
  const threadColumns = rows * columns >= 16384 ? 8 : 4;
  const threads = (rows / threadRows) * (columns / threadColumns);
  const slices = threads < 128 ? powerOfTwo(size.depth / 32, 1, 4) : 1;
  const depth = (rows + columns + 8) * slices * 64 + 4096 > target.maxWorkgroupBytes ? 8 : 16;
  return { rows, columns, threadRows, threadColumns, slices, depth, parts };
}
