import { describe, expect, inject, test } from "vitest";
import { copy } from "../ir/kernels.ts";
import { Sketch } from "../ir/sketch.ts";
import { openAtDefaultLimits } from "./adapters.ts";
import { drawings } from "./drawings.ts";
import { faultsOf, openSetups, SETUPS } from "./setups.ts";

const backends = inject("hasGpu") ? await openSetups() : new Map();

describe.runIf(inject("hasGpu"))("at WebGPU's default limits", () => {
  describe.each(Object.keys(SETUPS))("%s", (setup) => {
    test.skipIf(!backends.has(setup)).each(Object.keys(drawings))("%s", async (name) => {
      expect(await faultsOf(backends.get(setup), setup, name)).toEqual([]);
    });
  });

  test("a grid of more than 65,535 workgroups", async () => {
    const { backend } = await openAtDefaultLimits();
    const length = 256 * 65_535 + 1001;
    const sketch = new Sketch();
    const [output] = await sketch.run(backend, copy(length, "int8")(sketch));
    expect(
      Buffer.compare(new Uint8Array(output.slice(4, -3) as Int8Array), new Uint8Array(sketch.contents[0] as Int8Array)),
    ).toBe(0);
  });
});
