// WebGPU promises neither a subgroup's size nor which threads it holds. So each subgroup checks, where it is used, that
// it is a whole run of neighbouring threads. One that is not shares nothing, and has the workgroup read every thread's
// value. Drivers do deal threads in order, and the check makes that a matter of speed and not of correctness.
import type { ScalarType } from "@eagerflow/core/ir";
import type { Shader } from "./shader.ts";

export function canUseSubgroups(shader: Shader, type: ScalarType): boolean {
  return shader.target.hasSubgroups && type !== "bool" && Number.isInteger(Math.log2(shader.thread.extent.low));
}

/**
 * Gives the name of how many members of a team of `size`, `spacing` threads apart, this thread's subgroup may combine.
 * They start at a multiple of that number.
 */
export function subgroupSpan(shader: Shader, size: number, spacing: number): string {
  shader.declare("isScattered", "var<workgroup> isScattered: atomic<u32>;");
  const isInPlace = "local == (subgroupBroadcastFirst(local) & ~(laneCount - 1)) + lane";
  const isRun = shader.name(`subgroupAdd(u32(${isInPlace})) == min(laneCount, ${shader.thread.extent.low})`);
  shader.line(`if (!${isRun}) { atomicStore(&isScattered, 1u); }`);
  return shader.name(`select(1, ${usualSpan(size, spacing)}, ${isRun})`);
}

/** The span of a subgroup that is a run. It is the same in every thread, so it can bound a loop of shuffles. */
export function usualSpan(size: number, spacing: number): string {
  return `clamp(i32(laneCount) / ${spacing}, 1, ${size})`;
}

/** After a barrier: the name of the step between the members that have published anything but the identity. */
export function publishedStep(shader: Shader, size: number, spacing: number): string {
  return shader.name(`select(1, ${usualSpan(size, spacing)}, atomicLoad(&isScattered) == 0)`);
}
