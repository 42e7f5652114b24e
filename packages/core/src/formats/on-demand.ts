// The ops of checkpoints and served models, which a browser loads on first use. `ops/on-demand.ts` has the rules.
export * from "../ops/serving/index.ts";
export * from "./checkpoint/ops.ts";
export * from "./ops/index.ts";
