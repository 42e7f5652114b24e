// Scans. A thread runs along a line, or along one chunk of a long line, starting from a scan of the chunks' totals.
import {
  and,
  axis,
  type Expression,
  load,
  loopOf,
  loopResult,
  type ScanKernel,
  select,
  substitution,
  TRUE,
} from "@eagerflow/core/ir";
import type { StorageType } from "@eagerflow/core/tensor";
import { ceilOver, countOf, isLess, minus, plus, pointsAt, positionOf, times } from "../printer/indices.ts";
import { printStores } from "../printer/stores.ts";
import { expectedCount, runsAlong } from "./analysis.ts";
import { THREADS_PER_CORE } from "./layout.ts";
import { dealPoints, planMap } from "./map.ts";
import type { Plan } from "./plan.ts";

const CHUNK = 32;
/** Up to this length, one thread for a line is quicker than two more passes. */
const SHORT_LINE = 256;

export function planScan(plan: Plan, kernel: ScanKernel): void {
  const { along, store, earlier, later, identity } = kernel;
  const { target } = plan;
  const isChunked =
    (expectedCount([along]) > SHORT_LINE || along.extent.kind === "parameter") &&
    expectedCount(kernel.axes) < (target.cores * THREADS_PER_CORE) / 4 &&
    kernel.buffers.length < target.maxBuffers;
  const chunk = axis(isChunked ? ceilOver(along.extent, CHUNK) : 1);
  const step = axis(isChunked ? CHUNK : along.extent);
  const axes = runsAlong(store.index, along) ? [...kernel.axes, chunk] : [chunk, ...kernel.axes];
  const [point] = pointsAt([along], isChunked ? plus(times(chunk, CHUNK), step) : step);
  const advanced = substitution([later], [point.at(store.value)])(kernel.combine);
  let start: Expression = identity;
  if (isChunked) {
    const [totals, running] = [0, 1].map(() => plan.addScratch(identity.type as StorageType, countOf(axes)));
    const index = positionOf(axes);
    const value = loopResult(loopOf(step, [earlier], [TRUE, identity, select(point.isReal, advanced, earlier)]), 0);
    planMap(plan, { axes, rowAxes: [], stores: [{ buffer: totals, index, value }] });
    const ofTotals = { buffer: running, index, value: load(totals, TRUE, [index]) };
    planScan(plan, { ...kernel, buffers: [totals, running], along: chunk, store: ofTotals });
    const hasEarlier = isLess(0, chunk);
    start = select(hasEarlier, load(running, hasEarlier, [substitution([chunk], [minus(chunk, 1)])(index)]), identity);
  }

  const { shader, points } = dealPoints(target, axes);
  const [line] = points;
  const total = shader.name(shader.value(line.at(start)), "var");
  const written = { ...store, index: point.at(store.index), value: advanced };
  shader.hoist([line.at(written.index), line.at(advanced)]);
  shader.forEach(step, () => {
    shader.define(earlier, shader.name(total));
    printStores(shader, [written], [{ at: line.at, isReal: and(line.isReal, line.at(point.isReal)) }]);
    shader.line(`${total} = ${shader.value(line.at(advanced))};`);
  });
  plan.passes.push(shader.finish());
}
