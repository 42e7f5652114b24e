// A map that reads some operand across the grain goes tile by tile. Each tile of that operand is first copied to
// scratch along its own lines, so that main memory sees only long runs and the gathers stay in the nearest cache.
import { type Axis, axis, integer, type Load, loadsOf, rewriter } from "@eagerflow/core/ir";
import { isDense, stepOf, unrollFor } from "../analysis/lanes.ts";
import { reductionsOf } from "../analysis/reductions.ts";
import { blockCount, estimate, isFixed, type Measure, minus, plus, times } from "../analysis/sizes.ts";
import type { Write } from "../wasm/access.ts";
import { forPositions, forSpan, rewriteAll, storeVectors } from "../wasm/loops.ts";
import { LANES } from "../wasm/values.ts";
import { element, type Plan, rootsOf } from "./plan.ts";
import { spanOfBlocks } from "./points.ts";

const TILE = 64;

/** Not a power of two, so that a column of the tile spreads over the cache's sets. */
const PITCH = TILE + LANES;

const MAX_COPIED = 4;

/** Adds the pass and returns true, if `writes` along `along` are worth tiling. */
export function scheduleTransposition(
  plan: Plan,
  axes: readonly Axis[],
  along: Axis,
  writes: readonly Write[],
  cycles: Measure,
): boolean {
  const values = writes.map(({ value }) => value);
  const isAtLeast = (length: number, ...some: Axis[]) => !isFixed(some) || estimate(some) >= length;
  if (!isAtLeast(4 * LANES, along) || !isAtLeast(TILE * TILE, ...axes) || reductionsOf(values).length > 0) return false;
  const strided = loadsOf(values).filter(
    (load) => !isDense(load, along) && load.free.every((name) => axes.includes(name as Axis)),
  );
  const runsAlong = (load: Load, other: Axis) => stepOf(load, other) === 1 && !Number.isNaN(stepOf(load, along));
  const across = axes.find((other) => isAtLeast(LANES, other) && strided.some((load) => runsAlong(load, other)));
  if (across === undefined) return false;
  const copied = strided.filter((load) => runsAlong(load, across)).slice(0, MAX_COPIED);

  const tiles = [across, along].map(({ extent }) => axis(blockCount(extent, TILE)));
  const unitAxes = [...axes.filter((other) => other !== along && other !== across), ...tiles];
  plan.addPass(unitAxes, cycles, (printer, units, reserve) =>
    forPositions(printer, unitAxes, units, () => {
      const [acrossSpan, alongSpan] = [across, along].map(({ extent }, at) =>
        spanOfBlocks(extent, TILE, tiles[at], plus(tiles[at], 1)),
      );
      const index = plus(times(minus(along, alongSpan.start), PITCH), minus(across, acrossSpan.start));
      const copies = copied.map((value) => ({ buffer: reserve(value.type, integer(TILE * PITCH)), index, value }));
      forSpan(printer, along, alongSpan, () => storeVectors(printer, across, acrossSpan, 4, copies));
      const fromScratch = rewriter((expression) => {
        const copy = copies.find(({ value }) => value === expression);
        return copy && element(copy.buffer, index);
      });
      const rewritten = rewriteAll(writes, fromScratch);
      const unroll = unrollFor(rootsOf(rewritten), along);
      forSpan(printer, across, acrossSpan, () => storeVectors(printer, along, alongSpan, unroll, rewritten));
    }),
  );
  return true;
}
