// What an iteration of each of the benchmark's workloads asks of WebGPU. Dawn's null backend checks every call and
// shader and runs none, so this needs no adapter.
import * as tf from "eagerflow";
import { afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { create } from "webgpu";
import { generate } from "../../bench/src/arrays.ts";
import { tfOps, tfRunner } from "../../bench/src/engines/tf-like.ts";
import { mapValues } from "../../bench/src/records.ts";
import { instantiate } from "../../bench/src/workloads/index.ts";

const MOST_DISPATCHES = {
  chain: 1,
  softmax: 1,
  "layer-norm": 1,
  mobilenet: 56,
  "bert-layer": 12,
  lstm: 70,
  "mlp-train": 24,
  "cnn-train": 36,
  "transformer-train": 130,
};
const MOST_SUBMITS = 4;
/** Variables that cannot be updated in place move between buffers, and so between bind groups, for up to eight. */
const SETTLING_STEPS = 10;

// Dawn crashes the process if this is collected.
const gpu = create(["backend=null"]);
afterEach(() => vi.restoreAllMocks());

describe.each(["nvidia", "amd", "qualcomm"])("with the defaults for %s", (vendor) => {
  let device: GPUDevice;
  beforeAll(async () => {
    const adapter = (await gpu.requestAdapter()) as GPUAdapter;
    device = await adapter.requestDevice({ requiredFeatures: ["subgroups"] });
    const info = { vendor, isFallbackAdapter: false };
    const disguised = { info, limits: device.limits, features: device.features, requestDevice: async () => device };
    await tf.init({ device: "GPU", tuning: false, gpu: { requestAdapter: async () => disguised } as unknown as GPU });
  });

  describe.each(["eager", "tf.function"])("%s", (mode) => {
    test.each(Object.entries(MOST_DISPATCHES))(
      "%s takes at most %d dispatches, and makes nothing",
      async (name, most) => {
        const workload = instantiate(name, { size: "tiny" });
        const [parameters, inputs] = [workload.parameters, workload.inputs].map((specs) => mapValues(specs, generate));
        const runner = tfRunner(
          tf as never,
          tfOps(tf as never),
          workload,
          parameters,
          mode === "eager" ? undefined : tf.function,
        );
        const feed = runner.upload(inputs);
        const iterate = async () => {
          const result = await runner.step(feed);
          await runner.read(result);
          runner.free(result);
        };
        for (let count = 0; count < SETTLING_STEPS; count++) await iterate();
        const makers = (["createBuffer", "createBindGroup", "createShaderModule"] as const).map((maker) =>
          vi.spyOn(device, maker),
        );
        const submit = vi.spyOn(device.queue, "submit");
        const { dispatches } = tf.statistics();
        await iterate();
        expect(tf.statistics().dispatches - dispatches).toBeLessThanOrEqual(most);
        expect(makers.map((maker) => maker.mock.calls.length)).toEqual([0, 0, 0]);
        expect(submit.mock.calls.length).toBeLessThanOrEqual(most === 1 ? 1 : MOST_SUBMITS);
      },
    );
  });
});
