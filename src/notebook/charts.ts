// Line plots and heat maps, drawn as SVG by Observable Plot.
import { Tensor } from "@eagerflow/core";
import { ensure } from "@eagerflow/core/tensor";
import * as Plot from "@observablehq/plot";
import { checkNumbers, createDocument, type Display, display, summarize } from "./display.ts";

/** Past these, a chart is only a larger file. */
const MOST_POINTS = 2000;
const MOST_BLOCKS = 64;

/** Numbers to plot: an array, or a tensor of rank 1. */
export type Series = ArrayLike<number> | Tensor;

/** The names of a chart's axes. */
export interface Labels {
  /** Of the horizontal axis. */
  readonly xLabel?: string;
  /** Of the vertical axis. */
  readonly yLabel?: string;
}

/** How `plot` draws. */
export interface PlotOptions extends Labels {
  /** Each point's horizontal position. By default 0, 1, 2 and so on. */
  readonly x?: Series;
  /** Whether the vertical axis is logarithmic. */
  readonly log?: boolean;
}

function draw(summary: string, options: Plot.PlotOptions): Display {
  const svg = Plot.plot({ document: createDocument(), marginTop: 30, marginBottom: 40, ...options });
  svg.setAttribute("xmlns", "http://www.w3.org/2000/svg");
  // An image cannot see the notebook's theme, so it brings its own ground.
  svg.setAttribute("style", "background: white; color: #222; font-size: 12px");
  return display(summary, "image/svg+xml", svg.outerHTML);
}

const isSeries = (value: unknown): value is Series =>
  value instanceof Tensor || Array.isArray(value) || ArrayBuffer.isView(value);

async function numbersOf(series: unknown): Promise<number[]> {
  if (series instanceof Tensor) {
    await checkNumbers("plot", series, [1]);
    return Array.from(await series.data(), Number);
  }
  const values = isSeries(series) ? Array.from(series as ArrayLike<number>) : [];
  ensure(
    values.length > 0 && values.every((value) => typeof value === "number"),
    () => "plot takes some numbers, as an array or a tensor; join an array of tensors with tf.stack",
  );
  return values;
}

/** The indices worth drawing: the least and the greatest of each stretch, so that no spike is lost. */
function outline(values: number[]): number[] {
  const stretch = Math.ceil((2 * values.length) / MOST_POINTS);
  const kept: number[] = [];
  for (let start = 0; start < values.length; start += stretch) {
    let [least, greatest] = [start, start];
    for (let i = start; i < Math.min(start + stretch, values.length); i++) {
      if (values[i] < values[least]) least = i;
      if (values[i] > values[greatest]) greatest = i;
    }
    kept.push(...new Set([Math.min(least, greatest), Math.max(least, greatest)]));
  }
  return kept;
}

/**
 * A line plot of one series, or of several by name.
 *
 * @example
 * import { plot } from "eagerflow/notebook";
 * await plot({ training: [2.3, 0.9, 0.2], test: [2.3, 1.1, 0.5] }, { xLabel: "epoch", yLabel: "loss", log: true });
 */
export async function plot(series: Series | Record<string, Series>, options: PlotOptions = {}): Promise<Display> {
  const named = isSeries(series) ? [["", series] as const] : Object.entries(series ?? {});
  ensure(named.length > 0, () => "plot takes a series of numbers, or several in an object");
  const positions = options.x === undefined ? undefined : await numbersOf(options.x);
  const points: { name: string; x: number; y: number }[] = [];
  for (const [name, given] of named) {
    const values = await numbersOf(given);
    ensure(
      positions === undefined || positions.length === values.length,
      () => `plot got ${values.length} values for ${positions?.length} positions in x`,
    );
    const drawn = (y: number) => (Number.isFinite(y) && (y > 0 || !options.log) ? y : Number.NaN);
    points.push(...outline(values).map((i) => ({ name, x: positions?.[i] ?? i, y: drawn(values[i]) })));
  }
  const names = named.map(([name]) => name);
  const legend = names.map((name, row) =>
    Plot.text([name], { frameAnchor: "top-right", textAnchor: "start", dx: 12, dy: 18 * row, fill: () => name }),
  );
  return draw(`plot ${names.join(", ")}`.trim(), {
    height: 300,
    marginLeft: 65,
    marginRight: 25 + 7 * Math.min(30, Math.max(...names.map(({ length }) => length))),
    x: { label: options.xLabel ?? null },
    y: { label: options.yLabel ?? null, type: options.log ? "log" : "linear", grid: true, ticks: 6, tickFormat: "~g" },
    color: { domain: names },
    marks: [Plot.line(points, { x: "x", y: "y", stroke: "name", marker: points.length < 30 }), ...legend],
  });
}

interface Block {
  x1: number;
  x2: number;
  y1: number;
  y2: number;
  value: number;
}

/** The means of at most `MOST_BLOCKS` blocks each way. Element `i` reaches from `i - 0.5` to `i + 0.5`. */
function blocksOf(values: ArrayLike<number>, height: number, width: number): Block[] {
  const [tall, wide] = [height, width].map((size) => Math.ceil(size / MOST_BLOCKS));
  const blocks: Block[] = [];
  for (let top = 0; top < height; top += tall) {
    for (let left = 0; left < width; left += wide) {
      const [bottom, right] = [Math.min(top + tall, height), Math.min(left + wide, width)];
      let sum = 0;
      for (let y = top; y < bottom; y++) for (let x = left; x < right; x++) sum += Number(values[y * width + x]);
      const value = sum / ((bottom - top) * (right - left));
      blocks.push({ x1: left - 0.5, x2: right - 0.5, y1: top - 0.5, y2: bottom - 0.5, value });
    }
  }
  return blocks;
}

/** Plot's own legend needs a canvas, so the scale is a column of blocks beside the matrix. */
function colourBar(low: number, high: number, height: number, width: number): Plot.Markish[] {
  const shades = Array.from({ length: MOST_BLOCKS }, (_, i) => high + ((low - high) * i) / (MOST_BLOCKS - 1));
  const edge = (i: number) => (i * height) / MOST_BLOCKS - 0.5;
  const place = { x1: width - 0.5, x2: width - 0.5, insetLeft: 0, insetRight: -14, dx: 12 };
  const label = (value: number, frameAnchor: Plot.FrameAnchor) =>
    Plot.text([String(Number(value.toPrecision(3)))], { frameAnchor, textAnchor: "start", dx: 32 });
  return [
    Plot.rect(shades, {
      ...place,
      y1: (_, i) => edge(i),
      y2: (_, i) => edge(i + 1),
      fill: (shade) => shade,
      shapeRendering: "crispEdges",
    }),
    label(high, "top-right"),
    label(low, "bottom-right"),
  ];
}

/**
 * A matrix as a heat map. One with both signs is blue below zero and red above, and what is not finite is grey. Past
 * 64 rows or columns, blocks are averaged.
 *
 * @example
 * import { heatmap } from "eagerflow/notebook";
 * await heatmap(tf.randomNormal([20, 20]), { xLabel: "key", yLabel: "query" });
 */
export async function heatmap(matrix: Tensor, { xLabel, yLabel }: Labels = {}): Promise<Display> {
  await checkNumbers("heatmap", matrix, [2]);
  const [summary, [height, width]] = [summarize(matrix), matrix.shape];
  const blocks = blocksOf(await matrix.data(), height, width);
  const finite = blocks.map(({ value }) => value).filter(Number.isFinite);
  const [least, greatest] = finite.length > 0 ? [Math.min(...finite), Math.max(...finite)] : [0, 1];
  const hasBothSigns = least < 0 && greatest > 0;
  const reach = Math.max(-least, greatest);
  const [low, high] = hasBothSigns ? [-reach, reach] : [least, greatest];
  const side = (size: number) => Math.max(80, (320 * size) / Math.max(height, width));
  const axis = (size: number, label?: string) => {
    const step = Math.ceil(size / (side(size) / 40));
    return {
      label: label ?? null,
      ticks: Array.from({ length: Math.ceil(size / step) }, (_, i) => i * step),
      tickFormat: "d",
    };
  };
  const fill = ({ value }: Block) => (Number.isFinite(value) ? value : null);
  return draw(summary, {
    width: side(width) + 150,
    height: side(height) + 70,
    marginLeft: 50,
    marginRight: 100,
    x: axis(width, xLabel),
    y: { ...axis(height, yLabel), reverse: true },
    color: { type: "linear", domain: [low, high], scheme: hasBothSigns ? "BuRd" : "viridis" },
    marks: [
      Plot.frame({ fill: "grey" }),
      Plot.rect(blocks, { x1: "x1", x2: "x2", y1: "y1", y2: "y2", fill, shapeRendering: "crispEdges" }),
      ...colourBar(low, high, height, width),
    ],
  });
}
