import * as tf from "eagerflow";
import { expect } from "vitest";

/** Matches a `StatusError` with this code, and with `text` in its message. */
export function status(code, text = "") {
  return expect.objectContaining({ name: "StatusError", code, message: expect.stringContaining(text) });
}

/** Matches a flat array of numbers, each to `digits` decimal places. */
export function near(values, digits = 4) {
  return values.map((value) => expect.closeTo(value, digits));
}

/** How much each of the device's running totals grows while `work` runs. */
export async function counted(work) {
  const before = tf.statistics();
  await work();
  const after = tf.statistics();
  return Object.fromEntries(Object.entries(after).map(([name, total]) => [name, total - before[name]]));
}
