import { Buffer } from "node:buffer";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as tf from "eagerflow";
import { describe, expect, test } from "vitest";
import { devices, status, useDevice } from "../support/index.ts";
import { DENSE, WEIGHTS } from "./dense-model.ts";
import { scratchFolders } from "./folders.ts";
import { constant, INT64, node, placeholder, STRING } from "./nodes.ts";

const scratch = scratchFolders();

/** Writes a model whose weights are cut into two files, in the middle of one of them. */
function write(nodes, weights, more = {}) {
  const folder = scratch();
  const bytes = Buffer.concat(weights.map(({ data }) => new Uint8Array(data.buffer)));
  writeFileSync(join(folder, "1.bin"), bytes.subarray(0, 3));
  writeFileSync(join(folder, "2.bin"), bytes.subarray(3));
  const weightsManifest = [{ paths: ["1.bin", "2.bin"], weights: weights.map(({ data: _, ...entry }) => entry) }];
  const model = { format: "graph-model", modelTopology: { node: nodes }, weightsManifest, ...more };
  writeFileSync(join(folder, "model.json"), JSON.stringify(model));
  return folder;
}

describe.each(devices)("on the %s", (device) => {
  test("quantised weights and fused ops give the plain result, in TensorFlow.js's dtypes", async () => {
    await useDevice(device);
    using model = await tf.loadGraphModel(join(write(DENSE, WEIGHTS), "model.json"));
    const x = tf.tensor([
      [7, 4],
      [0, 0],
    ]);
    await model.warmUp({ shape: [2, 2] });
    const { compiles } = tf.statistics();
    expect(await model.predict(x).data()).toEqual(Int32Array.of(1, 0));
    expect(tf.statistics().compiles).toBe(compiles);
    const [dense] = await model.executeAsync({ x }, ["dense", "best"]);
    expect(await dense.data()).toEqual(Float32Array.of(-1, 2, 1, -1));
    const slopes = tf.grad((input) => model.execute(input, "dense").sum())(x);
    expect(await slopes.data()).toEqual(Float32Array.of(-0.25, 1.125, -1, 1));
  });
});

test("a signature names the inputs and outputs", async () => {
  const signature = { inputs: { features: { name: "x:0" } }, outputs: { scores: { name: "dense:0" } } };
  const userDefinedMetadata = { structuredOutputKeys: ["scores"] };
  using model = await tf.loadGraphModel(write(DENSE, WEIGHTS, { signature, userDefinedMetadata }));
  expect([model.inputNodes, model.outputNodes]).toEqual([["features"], ["scores"]]);
  expect(await model.predict({ features: tf.zeros([1, 2]) }).scores.array()).toEqual([[1, -1]]);
  expect(() => model.predict([tf.zeros([1]), tf.zeros([1])])).toThrow(status("INVALID_ARGUMENT", "takes 1 inputs"));
});

test.each(["by name", "by resource id"])("its initializer fills a table that it finds %s", async (way) => {
  const table = node("table", "HashTableV2", [], { key_dtype: STRING, value_dtype: INT64 });
  const types = { Tin: STRING, Tout: INT64 };
  const fill = node("fill", "LookupTableImportV2", ["table", "keys", "values"], types);
  const modelInitializer = { node: [table, constant("keys", STRING), constant("values", INT64), fill] };
  const byId = {
    signature: { inputs: { word: { name: "word:0" }, table: { name: "table:0", resourceId: 7 } } },
    initializerSignature: { outputs: { made: { name: "table:0", resourceId: 7 } } },
  };
  const nodes = [
    way === "by name" ? table : placeholder("table", { type: "DT_RESOURCE" }),
    placeholder("word", STRING),
    constant("absent", INT64),
    node("id", "LookupTableFindV2", ["table", "word", "absent"], types),
  ];
  const weights = [
    { name: "keys", shape: [1], dtype: "string", data: Uint8Array.of(2, 0, 0, 0, 104, 105) },
    { name: "values", shape: [1], dtype: "int32", data: Int32Array.of(5) },
    { name: "absent", shape: [], dtype: "int32", data: Int32Array.of(-1) },
  ];
  using model = await tf.loadGraphModel(
    write(nodes, weights, { modelInitializer, ...(way === "by name" ? {} : byId) }),
  );
  expect(await model.execute(tf.tensor(["hi", "ho"])).array()).toEqual([5, -1]);
});

test.each([
  ["", "is empty"],
  ["1234", "end before the weight"],
  ["<html>Not found</html>", "error or login page"],
])("a weight file that holds %j is reported", async (contents, message) => {
  const folder = write(DENSE, WEIGHTS);
  writeFileSync(join(folder, "2.bin"), contents);
  await expect(tf.loadGraphModel(folder)).rejects.toEqual(status("DATA_LOSS", message));
});

test("a weight file outside the model's folder is refused", async () => {
  const folder = write(DENSE, WEIGHTS, { weightsManifest: [{ paths: ["../elsewhere.bin"], weights: [] }] });
  await expect(tf.loadGraphModel(folder)).rejects.toEqual(status("PERMISSION_DENIED"));
});
