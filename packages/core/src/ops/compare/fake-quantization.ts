import { fakeQuantizationOps } from "./quantization-grid.ts";

export const [FakeQuantWithMinMaxVars, FakeQuantWithMinMaxVarsGradient] = fakeQuantizationOps(
  "FakeQuantWithMinMaxVars",
  false,
);
