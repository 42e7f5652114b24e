import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { Sandbox } from "@eagerflow/core/io";
import * as tf from "eagerflow";
import { expect, test } from "vitest";
import { status } from "../support/index.ts";
import { listen, temporaryFolder } from "./support.ts";

const DENIED = status("PERMISSION_DENIED");

function read(sandbox: Sandbox, filename: string | tf.Tensor) {
  return tf.raw.ReadFile({ filename, _sandbox: sandbox.id }).array();
}

/** `root/model`, beside `root/model-2`. Each has a file `text`. */
function layOut(): { root: string; sandbox: Sandbox } {
  const root = temporaryFolder();
  for (const name of ["model", "model-2"]) {
    mkdirSync(`${root}/${name}`);
    writeFileSync(`${root}/${name}/text`, name);
  }
  return { root, sandbox: new Sandbox({ readable: [`${root}/model`] }) };
}

test("a model reads its own folder, by any of its names, and nothing else", async () => {
  const { root, sandbox } = layOut();
  symlinkSync(`${root}/model`, `${root}/current`);
  symlinkSync("../model-2", `${root}/model/out`);
  symlinkSync("../model-2/text", `${root}/model/file`);
  for (const uri of [`${root}/model/a/../text`, `${root}/current/text`, pathToFileURL(`${root}/model/text`).href]) {
    expect(await read(sandbox, uri)).toBe("model");
  }
  for (const path of ["model-2/text", "model/../model-2/text", "model/out/text", "model/file", "missing"]) {
    await expect(read(sandbox, `${root}/${path}`)).rejects.toEqual(DENIED);
  }
  await expect(read(sandbox, `ram://${root}/model/text`)).rejects.toEqual(DENIED);
  await expect(read(sandbox, `${root}/model/missing`)).rejects.toEqual(status("NOT_FOUND"));
  expect(await tf.raw.ReadFile({ filename: `${root}/model-2/text` }).array()).toBe("model-2");
  sandbox.dispose();
  await expect(read(sandbox, `${root}/model/text`)).rejects.toEqual(DENIED);
});

test("it holds for an op that has to wait for its file's name", async () => {
  const { root, sandbox } = layOut();
  writeFileSync(`${root}/model/pointer`, `${root}/model-2/text`);
  const pending = tf.raw.ReadFile({ filename: `${root}/model/pointer`, _sandbox: sandbox.id });
  await expect(read(sandbox, pending)).rejects.toEqual(DENIED);
});

test("a checkpoint's data file may not lead outside", async () => {
  const { root, sandbox } = layOut();
  await tf.saveCheckpoint(`${root}/weights`, { value: tf.tensor(1) });
  await tf.io.copy(`${root}/weights.index`, `${root}/model/weights.index`);
  symlinkSync(`${root}/weights.data-00000-of-00001`, `${root}/model/weights.data-00000-of-00001`);
  const names = { prefix: `${root}/model/weights`, tensor_names: ["value"], shape_and_slices: [""] };
  await expect(tf.raw.RestoreV2({ ...names, dtypes: ["float32"], _sandbox: sandbox.id })[0].ready()).rejects.toEqual(
    DENIED,
  );
});

test("a model writes only where it has been allowed to", async () => {
  const { root, sandbox } = layOut();
  symlinkSync("../elsewhere", `${root}/model/dangling`);
  const save = tf.function((prefix: tf.Tensor) => {
    tf.raw.SaveV2({
      prefix,
      tensor_names: ["a"],
      shape_and_slices: [""],
      tensors: [tf.tensor(1)],
      _sandbox: sandbox.id,
    });
    return tf.tensor(true);
  });
  const saveTo = (path: string) => save(tf.tensor(`${root}/${path}`)).array();
  await expect(saveTo("model/weights")).rejects.toEqual(DENIED);
  sandbox.writable = [`${root}/model`];
  for (const path of ["model", "model/../weights", "model/dangling/weights"])
    await expect(saveTo(path)).rejects.toEqual(DENIED);
  await saveTo("model/weights");
  expect(readdirSync(root).sort()).toEqual(["model", "model-2"]);
  expect(readdirSync(`${root}/model`)).toContain("weights.index");
});

test("over HTTP it asks for nothing outside the model's own path and origin", async () => {
  const [own, other] = await Promise.all([0, 1].map(() => listen((_, response) => response.end("text"))));
  const sandbox = new Sandbox({ readable: [`${own.origin}/model/?token=1`] });
  expect(await read(sandbox, `${own.origin}/model/text`)).toBe("text");
  const paths = [
    "model-2/text",
    "model/../text",
    "model/%2e%2e/text",
    "model/..%2Ftext",
    "model/..%5Ctext",
    "model/..;/text",
  ];
  for (const uri of [...paths.map((path) => `${own.origin}/${path}`), `${other.origin}/model/text`]) {
    await expect(read(sandbox, uri)).rejects.toEqual(DENIED);
  }
  expect([own.requests.length, other.requests.length]).toEqual([1, 0]);
});
