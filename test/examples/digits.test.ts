import { spawnSync } from "node:child_process";
import process from "node:process";
import { expect, test } from "vitest";
import { root } from "../../scripts/hosts/programs.ts";
import { devices } from "../support/index.ts";

const TIMEOUT = 300_000;

function start(...args) {
  const options = { cwd: root, encoding: "utf8", timeout: TIMEOUT } as const;
  return spawnSync(process.execPath, ["--import", "tsx", "scripts/start.ts", ...args], options);
}

test.each(devices)("npm start reaches 96 in 100 on the %s", { timeout: TIMEOUT }, (device) => {
  const { status, stdout, stderr } = start("--device", device);
  expect(status, stderr).toBe(0);
  expect(stdout).toContain(`device:${device}:0`);
  expect(stdout).toContain("read as 0 ✓");
  expect(Number(/\ntest accuracy: (\d+\.\d)%\n$/.exec(stdout)?.[1])).toBeGreaterThanOrEqual(96);
});

test.each([
  [["--mnist", "no/such/folder"], /no such file or directory/],
  [["--mnist"], /argument missing; usage/],
  [["--device", "TPU"], /"TPU"; expected CPU or GPU/],
  [["--fast"], /Unknown option '--fast'; usage/],
])("npm start -- %j fails with one line", (args, message) => {
  const { status, stdout, stderr } = start(...args);
  expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
  expect(stderr).toMatch(/^error: .+\n$/);
  expect(stderr).toMatch(message);
});
