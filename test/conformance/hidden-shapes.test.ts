import { describe } from "vitest";
import { describeConformance } from "./suite.ts";

describe.each(["dimensions", "rank"] as const)("gradients with the inputs' %s hidden", (hide) => {
  describeConformance({ device: "CPU", hide }, (testCase) => testCase.grad !== undefined);
});
