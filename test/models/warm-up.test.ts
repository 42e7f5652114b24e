import * as tf from "eagerflow";
import { describe, expect, test } from "vitest";
import { devices, useDevice } from "../support/index.ts";
import { madeModel, scratchFolders } from "./folders.ts";
import { inputsOf, recordingOf } from "./recording.ts";

const scratch = scratchFolders();

describe.each(devices)("a signature's warmUp on the %s", (device) => {
  test.each(["keras-cnn-batch-norm", "keras-lstm-masking"])("leaves %s nothing to compile", async (name) => {
    await useDevice(device);
    using model = await tf.loadSavedModel(madeModel(name));
    const [call] = recordingOf(madeModel(name)).calls;
    const [signature, inputs] = [model.signatures[call.signature], inputsOf(call)];
    await signature.warmUp(inputs);
    const { compiles } = tf.statistics();
    await Promise.all(Object.values(signature(inputs)).map((output) => output.data()));
    expect(tf.statistics().compiles).toBe(compiles);
  });

  test("leaves the model's variables alone, and needs the sizes that the signature leaves open", async () => {
    await useDevice(device);
    const folder = scratch();
    const calls = tf.variable(tf.scalar(0, "int32"), false, "calls");
    const fn = ({ x }) => ({ y: x.neg(), count: calls.assignAdd(1) });
    await tf.saveSavedModel(folder, { signatures: { serving_default: { fn, inputs: { x: { shape: [-1, 2] } } } } });
    using model = await tf.loadSavedModel(folder);
    const serve = model.signatures.serving_default;
    await expect(serve.warmUp()).rejects.toThrow(/every size/);
    await expect(serve.warmUp({ shape: [3, 5] })).rejects.toThrow(/must be float32/);
    await serve.warmUp({ x: { shape: [3, 2] } });
    expect(await serve([[1, 2]]).count.array()).toBe(1);
  });
});
