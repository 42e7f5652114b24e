import type { Kernel, MapKernel, Reduce } from "@eagerflow/core/ir";
import { isWorthTiling, scheduleContraction } from "./contraction.ts";
import { scheduleDeepContraction } from "./deep-contraction.ts";
import { scheduleMap } from "./map.ts";
import { Plan } from "./plan.ts";
import { scheduleScan } from "./scan.ts";
import { scheduleScatter } from "./scatter.ts";
import { scheduleSort } from "./sort.ts";
import { Storage } from "./storage.ts";
import { scheduleWinograd } from "./winograd.ts";

function scheduleMapKernel(plan: Plan, { axes, rowAxes, stores, contraction }: MapKernel, storage: Storage): void {
  const writes = stores.map((store) => storage.rewriteStore(store));
  if (contraction === undefined || rowAxes.length > 0 || !isWorthTiling(contraction)) {
    scheduleMap(plan, axes, rowAxes, writes);
    return;
  }
  const [left, right, sum] = [contraction.left, contraction.right, contraction.sum].map(storage.rewrite);
  const decoded = { ...contraction, left, right, sum: sum as Reduce };
  if (scheduleWinograd(plan, decoded, writes) || scheduleDeepContraction(plan, decoded, axes, writes)) return;
  scheduleContraction(plan, decoded, writes);
}

export function schedule(kernel: Kernel): Plan {
  const plan = new Plan(kernel);
  const storage = new Storage();
  if (kernel.kind === "map") {
    scheduleMapKernel(plan, kernel, storage);
    return plan;
  }
  const store = storage.rewriteStore(kernel.store);
  if (kernel.kind === "scatter") scheduleScatter(plan, { ...kernel, store, guard: storage.rewrite(kernel.guard) });
  else if (kernel.kind === "sort") scheduleSort(plan, { ...kernel, store });
  else scheduleScan(plan, { ...kernel, store });
  return plan;
}
