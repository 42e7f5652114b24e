import { spawnSync } from "node:child_process";
import process from "node:process";
import { describe, expect, test } from "vitest";
import { root } from "../../scripts/hosts/programs.ts";
import { devices, useDevice } from "../support/index.ts";

describe.each(devices)("%s", (device) => {
  test("the custom op draws the Mandelbrot set, and finds its known area of 1.5", async () => {
    await useDevice(device);
    const command = ["--import", "tsx", "examples/custom-op/main.ts", "--device", device];
    const { stdout, stderr } = spawnSync(process.execPath, command, { cwd: root, encoding: "utf8", timeout: 100_000 });
    const [, area, ranOn] = /@{40}.*area: ([\d.]+), on .*:(\w+):0\n$/s.exec(stdout) ?? [];
    expect([Number(area), ranOn], stderr).toEqual([expect.closeTo(1.51, 1), device]);
  });
});
