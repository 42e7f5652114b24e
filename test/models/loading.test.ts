import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import * as tf from "eagerflow";
import { describe, expect, test } from "vitest";
import { serve } from "../../scripts/hosts/server.ts";
import { counted, status } from "../support/index.ts";
import { madeModel, scratchFolders } from "./folders.ts";
import { inputsOf, recordingOf, replaySavedModel } from "./recording.ts";

const scratch = scratchFolders();
const mlp = madeModel("keras-mlp");
const DATA = "variables/variables.data-00000-of-00001";
const LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a21\nsize 12345\n";

function copyOf(source, ...names) {
  const folder = scratch();
  cpSync(source, join(folder, ...names), { recursive: true });
  return folder;
}

async function expectMlp(source) {
  using model = await tf.loadSavedModel(source);
  await replaySavedModel(recordingOf(mlp), model);
}

describe("finding a model", () => {
  test("takes the main file, a trailing slash and a URL", async () => {
    for (const source of [join(mlp, "saved_model.pb"), `${mlp}/`, pathToFileURL(mlp)]) await expectMlp(source);
  });

  test("takes the latest numbered version", async () => {
    const folder = copyOf(mlp, "10");
    cpSync(madeModel("stateful-counter"), join(folder, "9"), { recursive: true });
    await expectMlp(folder);
  });

  test("takes a server's folder, with or without a version in it", async () => {
    using server = await serve({ page: "", folders: { mlp, versions: copyOf(mlp, "1") } });
    await expectMlp(`${server.origin}/mlp/`);
    await expectMlp(`${server.origin}/versions`);
    await expect(tf.loadSavedModel(`${server.origin}/nothing`)).rejects.toEqual(status("NOT_FOUND", "saved_model.pb"));
  });

  test("takes dropped files", async () => {
    const files = readdirSync(mlp, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const paths = files.map(({ parentPath, name }) => join(parentPath, name));
    await expectMlp(paths.map((path) => [`mlp/${relative(mlp, path)}`, new Blob([readFileSync(path)])]));
  });

  test("says which tags there are", async () => {
    await expect(tf.loadSavedModel(mlp, { tags: ["train"] })).rejects.toEqual(status("NOT_FOUND", 'it has ["serve"]'));
  });
});

describe("a wrong file", () => {
  test.each([
    ["model.keras", "PK\x03\x04\x14\0\0\0metadata.json", "model.export"],
    ["model.h5", "\x89HDF\r\n\x1a\n", "HDF5"],
    ["model.tflite", "\x1c\0\0\0TFL3", "TensorFlow Lite"],
    ["model.json", '{"format": "layers-model", "modelTopology": {}}', "layers model"],
    ["model.tar.gz", "\x1f\x8b\x08", "Unpack it"],
  ])("%s is named for what it is by every loader", async (name, contents, advice) => {
    const file = join(scratch(), name);
    writeFileSync(file, contents, "latin1");
    for (const load of [tf.loadSavedModel, tf.loadGraphDef, tf.loadGraphModel]) {
      await expect(load(file)).rejects.toEqual(status("INVALID_ARGUMENT", advice));
    }
  });

  test.each(["saved_model.pb", "variables/variables.index", DATA])("in the place of %s is reported", async (name) => {
    const folder = copyOf(mlp);
    const file = join(folder, name);
    const { numBytes } = tf.memory();
    const expectRefused = (text) => expect(tf.loadSavedModel(folder)).rejects.toEqual(status("DATA_LOSS", text));
    truncateSync(file, Math.floor(readFileSync(file).length / 3));
    await expectRefused(name);
    const kinds = { "git lfs pull": LFS_POINTER, "error or login page": "<!DOCTYPE html><h1>404</h1>", "is empty": "" };
    for (const [advice, contents] of Object.entries(kinds)) {
      writeFileSync(file, contents);
      await expectRefused(advice);
    }
    // Less is possible: the collector may free what earlier tests left.
    expect(tf.memory().numBytes).toBeLessThanOrEqual(numBytes);
    expect(await tf.variable([1]).array()).toEqual([1]);
  });

  test("a flipped bit in a weight fails its checksum", async () => {
    const folder = copyOf(mlp);
    const bytes = readFileSync(join(folder, DATA));
    bytes[100] ^= 1;
    writeFileSync(join(folder, DATA), bytes);
    await expect(tf.loadSavedModel(folder)).rejects.toEqual(status("DATA_LOSS", "checksum"));
  });

  test("a folder without its variables, or without a model, says so", async () => {
    const folder = copyOf(mlp);
    rmSync(join(folder, "variables"), { recursive: true });
    await expect(tf.loadSavedModel(folder)).rejects.toEqual(status("NOT_FOUND", "Copy the whole folder"));
    rmSync(join(folder, "saved_model.pb"));
    await expect(tf.loadSavedModel(folder)).rejects.toEqual(status("NOT_FOUND", "no saved_model.pb"));
    const other = scratch();
    mkdirSync(join(other, "notes"));
    await expect(tf.loadSavedModel(other)).rejects.toEqual(status("NOT_FOUND", "it holds notes"));
  });

  test("one for another loader names that loader", async () => {
    await expect(tf.loadGraphDef(mlp)).rejects.toEqual(status("INVALID_ARGUMENT", "tf.loadSavedModel"));
    const frozen = madeModel("tf1-frozen-loops");
    await expect(tf.loadSavedModel(frozen)).rejects.toEqual(status("INVALID_ARGUMENT", "tf.loadGraphDef"));
  });
});

describe("a load", () => {
  test.each([tf.loadSavedModel, tf.loadGraphDef, tf.loadGraphModel])("takes null for no options (%#)", async (load) => {
    await expect(load(join(scratch(), "nothing"), null)).rejects.toEqual(status("NOT_FOUND", "nothing"));
  });

  test("reports progress that rises to 1", async () => {
    const fractions = [];
    using _ = await tf.loadSavedModel(mlp, { onProgress: (fraction) => fractions.push(fraction) });
    expect(fractions.length).toBeGreaterThan(4);
    expect(fractions).toEqual([...new Set(fractions)].sort((a, b) => a - b));
    expect(fractions.at(-1)).toBe(1);
  });

  test.each([0, 0.05, 0.3])("stops when it is aborted past %d, and frees what it read", async (point) => {
    const controller = new AbortController();
    const onProgress = (fraction) => fraction > point && controller.abort();
    if (point === 0) controller.abort();
    const { numBytes } = tf.memory();
    await expect(tf.loadSavedModel(mlp, { signal: controller.signal, onProgress })).rejects.toEqual(
      status("CANCELLED"),
    );
    expect(tf.memory().numBytes).toBeLessThanOrEqual(numBytes);
  });

  test("shares no state with another", async () => {
    using first = await tf.loadSavedModel(madeModel("stateful-counter"));
    using second = await tf.loadSavedModel(madeModel("stateful-counter"));
    first.signatures.push({ value: [1, 2] });
    expect(await first.signatures.peek().count.array()).toBe(41n);
    expect(await second.signatures.peek().count.array()).toBe(40n);
  });

  test("keeps one copy of the weights that Keras stores twice", async () => {
    const { numBytes } = tf.memory();
    using model = await tf.loadSavedModel(madeModel("keras-unet"));
    const weights = model.variables.reduce((sum, { size }) => sum + 4 * size, 0);
    expect(tf.memory().numBytes - numBytes).toBeLessThan(1.1 * weights);
  });
});

describe("a signature", () => {
  test("describes itself, and the model its variables", async () => {
    using model = await tf.loadSavedModel(madeModel("multi-signature"));
    expect(Object.keys(model.signatures)).toEqual(["decode", "describe", "encode", "serving_default"]);
    expect(model.signatures.encode.inputs).toEqual({ x: { dtype: "float32", shape: [-1, 6] } });
    expect(model.signatures.encode.outputs).toEqual({ code: { dtype: "float32", shape: [-1, 3] } });
    expect(model.signatures.encode.ops).toMatchObject({ counts: { MatMul: 1, Tanh: 1 }, missing: [] });
    using normalised = await tf.loadSavedModel(madeModel("keras-cnn-batch-norm"));
    const frozen = normalised.variables.filter(({ trainable }) => !trainable);
    expect(new Set(frozen.map(({ name }) => name.split("/").at(-1)))).toEqual(
      new Set(["moving_mean", "moving_variance"]),
    );
  });

  test("says what is wrong with its inputs", async () => {
    const model = await tf.loadSavedModel(madeModel("multi-signature"));
    const { encode, serving_default: compare } = model.signatures;
    const expectRefused = (call, text) => expect(call).toThrow(status("INVALID_ARGUMENT", text));
    expectRefused(() => encode({ y: tf.zeros([1, 6]) }), "has no input y; it takes { x: float32 [?,6] }");
    expectRefused(() => encode({}), "lacks the input x");
    expectRefused(() => encode({ x: tf.zeros([6]) }), "x is float32 [6], but must be float32 [?,6]");
    expectRefused(() => encode({ x: tf.zeros([1, 6], "int32") }), "x is int32");
    expectRefused(() => compare(tf.zeros([1, 6])), "needs its inputs by name");
    model.dispose();
    expect(() => encode(tf.zeros([1, 6]))).toThrow(status("CANCELLED", "disposed"));
  });

  test("compiles nothing once it has run", async () => {
    using model = await tf.loadSavedModel(madeModel("keras-cnn-batch-norm"));
    const inputs = inputsOf(recordingOf(madeModel("keras-cnn-batch-norm")).calls[0]);
    const call = () => tf.tidy(() => model.signatures.serving_default(inputs).output_0.dataSync());
    for (let count = 0; count < 3; count++) call();
    expect(await counted(call)).toMatchObject({ plansCompiled: 0 });
  });
});
