// What tests and the benchmark call in a page: the digit classifier, on this thread or in workers.
import * as tf from "eagerflow";
import { parseDigits } from "../../examples/digits/dataset.ts";
import { createModel } from "../../examples/digits/model.ts";
import { train } from "../../examples/workers/training.ts";

/** With a `count` of 0 it trains on the page's own thread. */
async function trainDigits({ csv, count, device, epochs }) {
  const { training } = parseDigits(csv);
  // The page's own work is a task apart from the library's.
  await new Promise((resolve) => setTimeout(resolve));
  performance.mark("training");
  await tf.init({ device: count === 0 ? device : "CPU" });
  const workers = count === 0 ? [] : await tf.createWorkers(count, { device });
  const replicas = count === 0 ? undefined : await tf.dataParallel(workers);
  const model = replicas?.scope(() => createModel(training)) ?? createModel(training);
  const losses = [];
  for await (const { loss } of train(model, training, epochs, replicas)) losses.push(loss);
  const totals = await Promise.all(workers.map((worker) => worker.statistics()));
  await Promise.all(workers.map((worker) => worker.close()));
  return { losses, totals, names: workers.map(({ name }) => name) };
}

Object.assign(globalThis, { tf, trainDigits });
