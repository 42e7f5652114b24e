import { spawnSync } from "node:child_process";
import { join } from "node:path";
import process from "node:process";
import * as tf from "eagerflow";
import { expect, test } from "vitest";
import { root } from "../../scripts/hosts/programs.ts";
import { madeModel, scratchFolders } from "../models/folders.ts";

const scratch = scratchFolders();

function describeModel(...args) {
  const options = { cwd: root, encoding: "utf8", timeout: 100_000 } as const;
  return spawnSync(process.execPath, ["--import", "tsx", "examples/describe-model/main.ts", ...args], options);
}

test("describes a SavedModel, and runs it on a .npy file", async () => {
  const file = join(scratch(), "x.npy");
  await tf.io.saveNpy(file, tf.zeros([2, 6]));
  const { stdout, stderr } = describeModel(
    madeModel("multi-signature"),
    "--signature",
    "encode",
    "--input",
    `x=${file}`,
  );
  expect(stdout, stderr).toMatch(/signature encode\n {2}in {2}x +float32 \[\?, 6\]\n.*\n {2}ops: .*MatMul/);
  expect(stdout).toMatch(/kernel {2}float32 \[6, 3\] {2}trainable/);
  expect(stdout).toMatch(/ran encode in \d+ ms\n {2}code {2}float32 \[2, 3\] {2}0 0 0 0 0 0\n$/);
});

test("runs a frozen graph on made-up inputs", () => {
  const { stdout, stderr } = describeModel(join(madeModel("tf1-frozen-loops"), "model.pb"), "--size", "3");
  expect(stdout, stderr).toMatch(/with made-up x:0, flag:0, repeats:0\n(.*\n)* {2}y:0 +float32 \[1, 6\]/);
});

test("reports a wrong path in one line", () => {
  const { status, stderr } = describeModel("no/such/model");
  expect({ status, stderr }).toEqual({ status: 1, stderr: "error: There is no saved_model.pb at no/such/model\n" });
});
