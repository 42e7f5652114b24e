// Draws in the terminal.
import process from "node:process";
import type { Digits } from "./data.ts";

const BAR_LENGTH = 30;
const SHADES = " .:+#@";
const GAP = "  ";

let shownTenths = 0;

/** Redraws the bar in place on a terminal. A log gets a line for each tenth of the way. */
export function showProgress(done: number, total: number, loss: number): void {
  const bar = "█".repeat(Math.floor((BAR_LENGTH * done) / total)).padEnd(BAR_LENGTH, "░");
  const line = `${bar} step ${String(done).padStart(String(total).length)}/${total}  loss ${loss.toFixed(4)}`;
  const tenths = Math.floor((10 * done) / total);
  if (process.stdout.isTTY) process.stdout.write(`\r${line}\x1b[K${done === total ? "\n" : ""}`);
  else if (tenths > shownTenths) console.log(line);
  shownTenths = tenths;
}

/** A character is twice as tall as it is wide, so small images repeat each column and large ones skip rows. */
function drawDigit({ pixels, height, width }: Digits, index: number): string[] {
  const isSmall = width <= 14;
  const lines: string[] = [];
  for (let row = 0; row < height; row += isSmall ? 1 : 2) {
    const start = (index * height + row) * width;
    const shade = (ink: number) => SHADES[Math.round(ink * (SHADES.length - 1))].repeat(isSmall ? 2 : 1);
    lines.push(Array.from(pixels.subarray(start, start + width), shade).join(""));
  }
  return lines;
}

/** Draws as many of the first digits as fit side by side, each above its prediction. */
export function drawDigits(digits: Digits, predictions: number[]): void {
  const width = drawDigit(digits, 0)[0].length;
  const count = Math.max(1, Math.floor((process.stdout.columns || 100) / (width + GAP.length)));
  const panels = predictions.slice(0, count).map((predicted, i) => {
    const verdict = predicted === digits.labels[i] ? "✓" : `✗ (${digits.labels[i]})`;
    return [...drawDigit(digits, i), `  read as ${predicted} ${verdict}`.padEnd(width)];
  });
  const lines = panels[0].map((_, row) => panels.map((panel) => panel[row]).join(GAP));
  console.log(`\n${lines.map((line) => line.trimEnd()).join("\n")}\n`);
}
