export { Compiler, computedBy, PlanSite } from "./compiler.ts";
export { usedInputs } from "./lower.ts";
export { type Launcher, Plan, type PlanStep } from "./plan.ts";
export * from "./program.ts";
