import { describe } from "vitest";
import { hasGpu } from "../support/index.ts";
import { describeConformance } from "./suite.ts";

describe.runIf(hasGpu)("on the GPU", () => describeConformance({ device: "GPU" }));
