import * as tf from "eagerflow";
import { expect } from "vitest";

/** Matches a `StatusError` with this code, and with `text` in its message. */
export function status(code: tf.StatusCode, text = ""): unknown {
  return expect.objectContaining({ name: "StatusError", code, message: expect.stringContaining(text) });
}

/** Matches a flat array of numbers, each to `digits` decimal places. */
export function near(values: number[], digits = 4): unknown[] {
  return values.map((value) => expect.closeTo(value, digits));
}

/** How much each of the device's running totals grows while `work` runs. */
export async function counted(work: () => unknown): Promise<Record<string, number>> {
  const before: Record<string, number> = { ...tf.statistics() };
  await work();
  return Object.fromEntries(Object.entries(tf.statistics()).map(([name, total]) => [name, total - before[name]]));
}
