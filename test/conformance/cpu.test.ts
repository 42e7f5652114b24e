import { describeConformance } from "./suite.ts";

describeConformance({ device: "CPU" });
