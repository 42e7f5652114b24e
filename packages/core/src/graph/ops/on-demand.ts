// The ops that a browser loads on first use. `ops/on-demand.ts` has the rules.
export * from "./lists.ts";
