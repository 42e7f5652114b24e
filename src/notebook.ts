/// <reference lib="esnext.disposable" />
// The entry for Deno's Jupyter kernel. Importing it makes a cell that ends in a tensor show that tensor.
import "./complete.ts";
import { Tensor } from "@eagerflow/core";
import { heatmap } from "./notebook/charts.ts";
import { type Display, isReal, JUPYTER_DISPLAY } from "./notebook/display.ts";
import { image } from "./notebook/image.ts";
import { MOST_CELLS, table } from "./notebook/table.ts";

export { heatmap, type Labels, type PlotOptions, plot, type Series } from "./notebook/charts.ts";
export type { Display } from "./notebook/display.ts";
export { image, table };

/** The display that a tensor gets by default: an image for `uint8` pixels, a heat map for a large matrix, or a table. */
export async function show(tensor: Tensor): Promise<Display> {
  const { dtype, shape, rank, size } = await tensor.ready();
  if (size === 0) return table(tensor);
  if (dtype === "uint8" && (rank === 3 || rank === 4) && [1, 3, 4].includes(shape[rank - 1])) return image(tensor);
  return rank === 2 && isReal(dtype) && Math.min(...shape) > MOST_CELLS ? heatmap(tensor) : table(tensor);
}

Object.defineProperty(Tensor.prototype, JUPYTER_DISPLAY, {
  configurable: true,
  async value(this: Tensor) {
    return (await show(this)).bundle;
  },
});
