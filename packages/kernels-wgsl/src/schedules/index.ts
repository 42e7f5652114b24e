import type { Kernel, MapKernel, Reduce } from "@eagerflow/core/ir";
import { canonicalIndices } from "../printer/indices.ts";
import type { Target } from "../target.ts";
import { attentionPass } from "./attention.ts";
import { attentionIn } from "./attention-form.ts";
import { planContraction } from "./contraction.ts";
import { planMap } from "./map.ts";
import { Plan } from "./plan.ts";
import { planScan } from "./scan.ts";
import { planScatter } from "./scatter.ts";
import { planSort } from "./sort.ts";

function planMapKernel(plan: Plan, { axes, rowAxes, stores, contraction }: MapKernel): void {
  const rewrite = canonicalIndices();
  const rewritten = stores.map(({ buffer, index, value }) => ({
    buffer,
    index: rewrite(index),
    value: rewrite(value),
  }));
  const loops = { axes, rowAxes, stores: rewritten };
  const attention = attentionIn(rewritten.map(({ value }) => value));
  if (attention !== undefined) {
    plan.passes.push(attentionPass(plan.target, loops, attention));
    return;
  }
  if (contraction === undefined) {
    planMap(plan, loops);
    return;
  }
  const [left, right, sum] = [contraction.left, contraction.right, contraction.sum].map(rewrite);
  planContraction(plan, loops, { ...contraction, left, right, sum: sum as Reduce });
}

export function planKernel(kernel: Kernel, target: Target): Plan {
  const plan = new Plan(target, kernel);
  if (kernel.kind === "map") planMapKernel(plan, kernel);
  else if (kernel.kind === "scan") planScan(plan, kernel);
  else if (kernel.kind === "scatter") planScatter(plan, kernel);
  else planSort(plan, kernel);
  return plan;
}
