// The ops of control flow, checkpoints and served models. Loaded graphs call them, and people seldom do; so a browser starts with
// only their names, unless they are in `ops/on-demand.ts` too.
export * from "../graph/ops/control-flow.ts";
export * from "../ops/serving/index.ts";
export * from "./checkpoint/ops.ts";
export * from "./ops/index.ts";
