import { describe } from "vitest";
import { ON_DEMAND_OPS, unloadOps } from "../support/unloading.ts";
import { describeConformance } from "./suite.ts";

describe("ops whose code has yet to load", () => {
  describeConformance({ device: "CPU", unload: unloadOps }, ({ op }) => ON_DEMAND_OPS.has(op));
});
