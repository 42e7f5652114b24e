// The ops that graphs and functions bring. As in `ops/index.ts`, nothing else is exported here.
export * from "./calls.ts";
