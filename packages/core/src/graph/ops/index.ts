// The ops that graphs and functions bring. As in `ops/index.ts`, nothing else is exported here.

export * from "./assert.ts";
export * from "./calls.ts";
export * from "./on-demand.ts";
