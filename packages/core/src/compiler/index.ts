export { Compiler, PlanSite } from "./compiler.ts";
export { usedInputs } from "./lower.ts";
export type { Plan } from "./plan.ts";
export * from "./program.ts";
