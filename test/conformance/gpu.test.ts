import { describe } from "vitest";
import { hasGpu } from "../support/index.ts";
import { describeConformance } from "./suite.ts";

// A software adapter takes minutes to compile every shader, so the wide tier is left to CI.
describe.runIf(hasGpu)("on the GPU", () => describeConformance({ device: "GPU" }, ({ tier }) => tier === "core"));
