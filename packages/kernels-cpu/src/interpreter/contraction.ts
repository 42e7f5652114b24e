// Matrix products and convolutions: both factors are tabulated a panel at a time, and multiplied in register tiles.
import type { Axis, Contraction } from "@eagerflow/core/ir";
import type { LaunchFrame } from "./frame.ts";
import { createLanes, type Lanes, lanesOf } from "./lanes.ts";
import { Tabulation } from "./tabulation.ts";

/** The left panel is tabulated again for each right one, so the right one is much the larger. */
const LEFT_PANEL_ELEMENTS = 2 ** 15;
const RIGHT_PANEL_ELEMENTS = 2 ** 22;
const TILE_ROWS = 4;

/** Each line holds one row's, or one column's, factors along the whole depth. */
interface Panel {
  readonly values: Lanes<number>;
  readonly lines: number;
}

/** Tiles of four rows by two columns. A tile that passes an edge repeats the last line, and so needs no other case. */
function multiplyPanels(left: Panel, right: Panel, depth: number, out: Lanes<number>, origin: number, stride: number) {
  const [a, b] = [left.values, right.values];
  for (let column0 = 0; column0 < right.lines; column0 += 2) {
    const column1 = Math.min(column0 + 1, right.lines - 1);
    for (let row0 = 0; row0 < left.lines; row0 += TILE_ROWS) {
      const row1 = Math.min(row0 + 1, left.lines - 1);
      const row2 = Math.min(row0 + 2, left.lines - 1);
      const row3 = Math.min(row0 + 3, left.lines - 1);
      let [sum00, sum01, sum10, sum11, sum20, sum21, sum30, sum31] = [0, 0, 0, 0, 0, 0, 0, 0];
      for (let step = 0; step < depth; step++) {
        const b0 = b[column0 * depth + step];
        const b1 = b[column1 * depth + step];
        const a0 = a[row0 * depth + step];
        const a1 = a[row1 * depth + step];
        const a2 = a[row2 * depth + step];
        const a3 = a[row3 * depth + step];
        sum00 += a0 * b0;
        sum01 += a0 * b1;
        sum10 += a1 * b0;
        sum11 += a1 * b1;
        sum20 += a2 * b0;
        sum21 += a2 * b1;
        sum30 += a3 * b0;
        sum31 += a3 * b1;
      }
      out[origin + row0 * stride + column0] = sum00;
      out[origin + row0 * stride + column1] = sum01;
      out[origin + row1 * stride + column0] = sum10;
      out[origin + row1 * stride + column1] = sum11;
      out[origin + row2 * stride + column0] = sum20;
      out[origin + row2 * stride + column1] = sum21;
      out[origin + row3 * stride + column0] = sum30;
      out[origin + row3 * stride + column1] = sum31;
    }
  }
}

/** A function that gives the number of points of `axes` during a launch. */
function counterOf(launch: LaunchFrame, axes: readonly Axis[]): () => number {
  const extents = axes.map(({ extent }) => launch.register<number>(extent));
  return () => extents.reduce((product, extent) => product * extent[0], 1);
}

/** A function that gives the float sums at all points of `batch`, `rows` and `columns`, in that order. */
export function compileContraction(launch: LaunchFrame, contraction: Contraction): () => Lanes {
  const { batch, rows, columns, depth, sum } = contraction;
  const left = new Tabulation<number>(launch, [...batch, ...rows, ...depth], contraction.left);
  const right = new Tabulation<number>(launch, [...batch, ...columns, ...depth], contraction.right);
  const counters = [batch, rows, columns, depth].map((axes) => counterOf(launch, axes));
  return () => {
    const [batchCount, rowCount, columnCount, depthCount] = counters.map((count) => count());
    const sums = createLanes(sum.type, batchCount * rowCount * columnCount);
    const panelsOf = (factor: Tabulation<number>, lineCount: number, elements: number) => {
      const capacity = Math.min(lineCount, TILE_ROWS * Math.ceil(elements / TILE_ROWS / depthCount));
      const table = createLanes(sum.type, capacity * depthCount);
      return (item: number, visit: (panel: Panel, firstLine: number) => void) => {
        for (let first = 0; first < lineCount; first += capacity) {
          const [lines, start] = [Math.min(capacity, lineCount - first), (item * lineCount + first) * depthCount];
          visit({ values: factor.evaluate(start, start + lines * depthCount, table), lines }, first);
        }
      };
    };
    const eachLeftPanel = panelsOf(left, rowCount, LEFT_PANEL_ELEMENTS);
    const eachRightPanel = panelsOf(right, columnCount, RIGHT_PANEL_ELEMENTS);
    for (let item = 0; item < batchCount; item++) {
      eachRightPanel(item, (rightPanel, column) =>
        eachLeftPanel(item, (leftPanel, row) => {
          const origin = (item * rowCount + row) * columnCount + column;
          multiplyPanels(leftPanel, rightPanel, depthCount, lanesOf(sums), origin, columnCount);
        }),
      );
    }
    return sums;
  };
}
