// A training run's progress bar.
import process from "node:process";

const BAR_LENGTH = 30;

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
