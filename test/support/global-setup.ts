import type { TestProject } from "vitest/node";
import { selectAdapter } from "../../scripts/hosts/adapter.ts";

declare module "vitest" {
  interface ProvidedContext {
    hasGpu: boolean;
  }
}

/** Runs once, before the test processes start, so that they inherit the choice of driver. */
export default function setup(project: TestProject): void {
  project.provide("hasGpu", selectAdapter());
}
