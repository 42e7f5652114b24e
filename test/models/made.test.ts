import { readdirSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import * as tf from "eagerflow";
import { beforeAll, describe, expect, test } from "vitest";
import { devices, useDevice } from "../support/index.ts";
import { madeModel, madeModels, scratchFolders } from "./folders.ts";
import { recordingOf, replay, replaySavedModel } from "./recording.ts";

const scratch = scratchFolders();
const { MORE_MODELS } = process.env;
const folders = [
  ...madeModels.map((name) => [name, madeModel(name)]),
  ...(MORE_MODELS ? readdirSync(MORE_MODELS).map((name) => [name, join(MORE_MODELS, name)]) : []),
];

describe.each(devices)("on the %s", (device) => {
  beforeAll(async () => void (await useDevice(device)));

  test.each(folders)("%s gives TensorFlow's answers, and leaves no tensor behind", async (_, folder) => {
    const recording = recordingOf(folder);
    const before = tf.memory().numTensors;
    if (recording.graphDef === undefined) {
      using model = await tf.loadSavedModel(folder);
      await replaySavedModel(recording, model);
    } else {
      using graph = await tf.loadGraphDef(join(folder, recording.graphDef));
      await replay(recording, async (inputs, { outputs }) => {
        const names = Object.keys(outputs);
        return Object.fromEntries((await graph.run(inputs, names)).map((result, at) => [names[at], result]));
      });
    }
    expect(tf.memory().numTensors).toBe(before);
  });
});

describe("saved again", () => {
  beforeAll(async () => void (await useDevice("CPU")));

  test.each(madeModels.filter((name) => !/frozen|mobilenet|resnet/.test(name)))("%s is unchanged", async (name) => {
    const target = scratch();
    using original = await tf.loadSavedModel(madeModel(name));
    await original.save(target);
    using copy = await tf.loadSavedModel(target);
    await replaySavedModel(recordingOf(madeModel(name)), copy);
  });
});
