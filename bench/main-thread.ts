// `npm run bench:main-thread`: the longest task of a page's main thread while workers train the digit classifier.
import { join } from "node:path";
import process from "node:process";
import { parseArgs } from "node:util";
import { root } from "../scripts/hosts/programs.ts";
import { digitsText, withDigitsPage } from "../test/devices/pages.ts";

/** The browser's own threshold for a long task. */
const LIMIT_MS = 50;

interface Measurement {
  steps: number;
  seconds: number;
  /** The durations of the tasks past the limit. */
  longTasks: number[];
  /** How late a timer ever was. It also counts the time when other threads had every core. */
  longestPause: number;
}

declare function trainDigits(job: object): Promise<{ losses: number[] }>;

/** Runs in the page, from before the workers start until after they have been closed. */
async function measure(job: object): Promise<Measurement> {
  const tasks: PerformanceEntry[] = [];
  new PerformanceObserver((list) => tasks.push(...list.getEntries())).observe({ type: "longtask" });
  const ticks: number[] = [];
  setInterval(() => ticks.push(performance.now()), 4);
  const { losses } = await trainDigits(job);
  const [{ startTime }, end] = [performance.getEntriesByName("training")[0], performance.now()];
  await new Promise((resolve) => setTimeout(resolve, 100));
  const times = [startTime, ...ticks.filter((tick) => tick > startTime)];
  return {
    steps: losses.length,
    seconds: (end - startTime) / 1000,
    longTasks: tasks.filter((task) => task.startTime + task.duration > startTime).map(({ duration }) => duration),
    longestPause: Math.max(...times.slice(1).map((time, position) => time - times[position])),
  };
}

const { values } = parseArgs({
  options: { device: { type: "string", default: "CPU" }, epochs: { type: "string", default: "4" } },
});
for (const count of [1, 2]) {
  const job = { csv: digitsText(), count, device: values.device, epochs: Number(values.epochs) };
  const { steps, seconds, longTasks, longestPause } = await withDigitsPage(join(root, "dist"), (tab) =>
    tab.evaluate(measure, job),
  );
  const tasks = `tasks over ${LIMIT_MS} ms: ${longTasks.join(", ") || "none"}`;
  const pause = `longest pause of a timer: ${longestPause.toFixed(0)} ms`;
  console.log(`workers: ${count}; ${steps} steps in ${seconds.toFixed(1)} s; ${tasks}; ${pause}`);
  if (longTasks.length > 0) process.exitCode = 1;
}
