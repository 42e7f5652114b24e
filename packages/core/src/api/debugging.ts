// The debug modes' code loads when one is first turned on.
import type { DebugOptions, DebugSession } from "../debug/index.ts";
import { importChunk } from "../table/index.ts";

export type { DebugOptions, DebugSession, LiveTensors } from "../debug/index.ts";

/**
 * Turns on debug modes, by default `tensors` and `lines`, until the result's `stop` or the next call.
 *
 * @example
 * const session = await tf.debug({ tensors: true });
 * tf.ones([2, 3]);
 * console.table(session.liveTensors());
 * session.stop();
 */
export async function debug(options?: DebugOptions): Promise<DebugSession> {
  return (await importChunk("debugging", () => import("../debug/index.ts"))).startDebugging(options);
}

/** TensorFlow.js's name for `debug({ numerics: "nan" })`. Await it: ops that run before it resolves are not checked. */
export function enableDebugMode(): Promise<DebugSession> {
  return debug({ numerics: "nan" });
}
