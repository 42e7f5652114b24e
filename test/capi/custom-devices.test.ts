import * as tf from "eagerflow";
import * as capi from "eagerflow/capi";
import { beforeEach, describe, expect, test } from "vitest";
import { hasGpu, status, useDevice } from "../support/index.ts";
import { customName, registerWrapper } from "./kit/custom-devices.mjs";
import { makeKit } from "./kit/index.mjs";

const c = { ...capi };
const h = makeKit(c);
const { s } = h;
const [NAME, CPU] = [customName(0), h.cpu(0)];
const GPU = CPU.replace("CPU", "GPU");
let ctx: tf.Context;

const register = (changes) => registerWrapper(c, () => undefined, h, ctx, NAME, changes);
const copied = (values, name = NAME) => c.TFE_TensorHandleCopyToDevice(h.handle(values), ctx, name, s);
const outcome = () => [c.TF_Message(s), h.code()];
function fail() {
  throw new TypeError("no such luck");
}

describe("on the CPU", () => {
  beforeEach(async () => {
    await useDevice("CPU", { threads: 1 });
    ctx = await h.context();
  });

  test("an exception in a callback becomes a status, and the context goes on", async () => {
    const members = { execute: fail, copy_tensor_from_device: fail, pack: fail };
    register({ members, methods: { num_dims: fail } });
    const x = copied([1]);
    const calls = [
      () => h.execute(h.op("Neg", [x], {}, null)),
      () => c.TFE_TensorHandleResolve(x, s),
      () => c.TFE_TensorHandleNumDims(x, s),
      () => c.TFE_CreatePackedTensorHandle(ctx, [x], [1], s),
    ];
    for (const call of calls) {
      await call();
      expect(outcome()).toEqual([expect.stringContaining("no such luck"), "INTERNAL"]);
    }
    expect(await h.result("Neg", [h.handle([1])])).toBe("FLOAT[1]{-1}");
  });

  test("a callback that gives nothing, and a struct that lacks one, are named", () => {
    expect(() => register({ members: { execute: undefined } })).toThrow(/TFE_RegisterCustomDevice/);
    register({ members: { copy_tensor_to_device: () => null } });
    expect([copied([1]), ...outcome()]).toEqual([null, expect.stringContaining("copy_tensor_to_device"), "INTERNAL"]);
  });

  test("the TypeScript API, tapes and variables work on its handles", async () => {
    const summarize = () => ({ data: new TextEncoder().encode("wrapped"), length: 7 });
    const state = register({ methods: { summarize } });
    const x = copied([1, 2]);
    expect([String(x), x.shape]).toEqual([expect.stringContaining("(wrapped)"), [2]]);
    const slope = tf.grad((each) => each.square().sum())(x);
    const weights = tf.variable(x).assignAdd(slope);
    expect([weights.device, await weights.array()]).toEqual([NAME, [3, 6]]);
    tf.dispose([x, slope, weights]);
    expect(state.live).toBe(0);
    expect(() => ctx.addDevice(ctx.findDevice(NAME))).toThrow(status("ALREADY_EXISTS", NAME));
  });
});

describe.runIf(hasGpu)("beside the GPU", () => {
  const where = (handle) => [c.TFE_TensorHandleDeviceName(handle, s), c.TFE_TensorHandleBackingDeviceName(handle, s)];
  beforeEach(() => useDevice("GPU"));

  test("a device takes handles from the GPU, and gives its own to ops there", async () => {
    ctx = await h.context();
    register();
    const negated = h.run("Neg", [copied([1, 2], GPU)], {}, NAME);
    const squared = h.run("Square", [negated], {}, GPU);
    expect([where(negated), where(squared), await h.read(squared)]).toEqual([
      [NAME, NAME],
      [GPU, GPU],
      "FLOAT[2]{1 4}",
    ]);
  });

  test.each([
    ["EXPLICIT", "INVALID_ARGUMENT"],
    ["SILENT", "OK"],
    ["SILENT_FOR_INT32", "INVALID_ARGUMENT"],
  ])("a context made with the policy %s applies it to a CPU op on a GPU handle", async (policy, code) => {
    const options = c.TFE_NewContextOptions();
    c.TFE_ContextOptionsSetDevicePlacementPolicy(options, c[`TFE_DEVICE_PLACEMENT_${policy}`]);
    ctx = await c.TFE_NewContext(options, s);
    const negate = (input) => {
      const op = c.TFE_NewOp(ctx, "Neg", s);
      c.TFE_OpSetDevice(op, CPU, s);
      c.TFE_OpAddInput(op, input, s);
      h.execute(op);
      return h.code();
    };
    const onGpu = copied([1], GPU);
    expect([negate(onGpu), negate(c.TFE_TensorHandleCopyToDevice(onGpu, ctx, CPU, s))]).toEqual([code, "OK"]);
  });
});
