// The profiler's code loads when it is first used. docs/profiling.md explains its figures.
import { importChunk } from "../table/index.ts";
import { ensure } from "../tensor/index.ts";
import type { ProfileInfo, TimingInfo } from "./profiler/results.ts";

export type { KernelInfo, ProfileInfo, TimingInfo } from "./profiler/results.ts";

function loadFor(body: unknown) {
  ensure(typeof body === "function", () => `profile and time take a function, but were given ${typeof body}`);
  return importChunk("profiling", () => import("./profiler/results.ts"));
}

/**
 * Waits for earlier work, runs `body`, which may be asynchronous, and tells its time, its memory, and which ops were
 * fused into which kernel.
 *
 * @example
 * const profile = await tf.profile(() => x.matMul(w).relu());
 * console.log(profile.summary());
 */
export async function profile<Result>(body: () => Result): Promise<ProfileInfo<Awaited<Result>>> {
  return (await loadFor(body)).profile(body);
}

/**
 * Waits for earlier work, and times `body` and the work that it queues.
 *
 * @example
 * const { wallMs, kernelMs } = await tf.time(() => x.matMul(w));
 */
export async function time(body: () => unknown): Promise<TimingInfo> {
  return (await loadFor(body)).time(body);
}
