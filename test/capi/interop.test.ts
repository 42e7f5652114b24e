import * as tf from "eagerflow";
import * as capi from "eagerflow/capi";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { hasGpu, status, useDevice } from "../support/index.ts";
import { makeKit } from "./kit/index.mjs";

const c = { ...capi };
const h = makeKit(c);
const { s } = h;
const CPU = h.cpu(0);
const GPU = CPU.replace("CPU", "GPU");
let ctx: tf.Context;

describe("beside the TypeScript API", () => {
  beforeEach(async () => {
    await useDevice("CPU", { threads: 1 });
    ctx = await h.context();
  });

  test("a handle is a tensor, and tapes see its ops", async () => {
    const slope = tf.grad((x) => h.run("Mul", [x, x]))(h.handle([3]));
    expect(await h.read(slope)).toBe("FLOAT[1]{6}");
    const weights = tf.variable(tf.tensor([1]));
    h.run("AssignAddVariableOp", [weights, h.handle([2])]);
    expect(await weights.array()).toEqual([3]);
  });

  test.each([4, 100_000])("writing to memory changes no handle or queued op: %d elements", async (size) => {
    const source = h.tensor(h.fill(size, 1));
    const handle = c.TFE_NewTensorHandle(source, s);
    const constant = h.op("Const", [], { dtype: { type: c.TF_FLOAT }, value: { tensor: source } });
    const queued = h.run("Neg", [handle]);
    c.TF_TensorData(source).fill(0);
    c.TF_TensorData(await c.TFE_TensorHandleResolve(handle, s)).fill(0);
    expect([...c.TFE_TensorHandleDevicePointer(handle, s).subarray(0, 4)]).toEqual([0, 0, 128, 63]);
    c.TFE_TensorHandleDevicePointer(handle, s).fill(0);
    const sums = [handle, queued, h.execute(constant)[0]].map((each) => each.sum().array());
    expect(await Promise.all(sums)).toEqual([size, -size, size]);
  });

  test("data at an odd offset is read", async () => {
    const data = Uint8Array.of(9, 1, 1).subarray(1);
    expect(await h.read(c.TFE_NewTensorHandleFromScalar(c.TF_INT16, data, 2, s))).toBe("INT16[]{257}");
  });

  test("failed, reset and deleted ops leave nothing behind", async () => {
    const before = tf.memory().numBytes;
    const x = h.handle([1, 2]);
    const packed = c.TFE_CreatePackedTensorHandle(ctx, [x, x], [2], s);
    expect(await h.result("MatMul", [x, x])).toBe("INVALID_ARGUMENT");
    const op = h.op("Neg", [packed]);
    c.TFE_OpReset(op, "Neg", null, s);
    c.TFE_OpAddInput(op, x, s);
    c.TFE_DeleteOp(op);
    for (const each of [x, packed]) c.TFE_DeleteTensorHandle(each);
    expect(tf.memory().numBytes).toBe(before);
  });

  test("a dtype that no op takes is reported by TFE_Execute", async () => {
    expect(await h.result("Cast", [h.handle(1)], { DstT: { type: c.TF_INT4 } })).toBe("UNIMPLEMENTED");
  });

  test("placement is logged only on request", () => {
    const info = vi.spyOn(console, "info").mockImplementation(() => {});
    h.run("Abs", [h.handle(1)]);
    c.TFE_ContextSetLogDevicePlacement(ctx, 1, s);
    h.run("Neg", [h.handle(1)]);
    expect(info.mock.calls).toEqual([[`Executing op Neg in device ${CPU}`]]);
    info.mockRestore();
  });

  test("a step's state goes when the last step ends", () => {
    const destroy = vi.fn();
    c.TFE_ContextStartStep(ctx);
    c.TFE_ContextStartStep(ctx);
    ctx.stepState.obtain("key", () => ({ destroy }));
    c.TFE_ContextEndStep(ctx);
    expect(destroy).not.toHaveBeenCalled();
    c.TFE_ContextEndStep(ctx);
    expect(destroy).toHaveBeenCalledOnce();
  });

  test.each([
    ["TF_DeleteStatus", () => c.TF_NewStatus()],
    ["TF_DeleteBuffer", () => c.TF_NewBuffer()],
    ["TF_DeleteTensor", () => h.tensor(1)],
    ["TF_DeleteDeviceList", () => c.TFE_ContextListDevices(ctx, s)],
    ["TFE_DeleteContextOptions", () => c.TFE_NewContextOptions()],
    ["TFE_DeleteContext", () => ctx],
    ["TFE_DeleteExecutor", () => c.TFE_NewExecutor(0, 0, 0)],
    ["TFE_DeleteOp", () => h.op("Neg")],
    ["TFE_DeleteTensorHandle", () => h.handle(1)],
    ["TFE_DeleteTensorDebugInfo", () => c.TFE_TensorHandleTensorDebugInfo(h.handle(1), s)],
  ])("%s refuses a second deletion, and another kind of object", (name, make) => {
    const object = make();
    expect(() => c[name]({})).toThrow(`${name}: expected a TF`);
    c[name](object);
    expect(() => c[name](object)).toThrow(new RegExp(`^${name}: .* has been deleted`));
  });

  test("what C leaves undefined throws, and names the function", async () => {
    const gone = h.handle(1);
    c.TFE_DeleteTensorHandle(gone);
    const op = h.op("Neg");
    const misuses = {
      TFE_OpAddInput: [op, gone, s],
      TFE_OpAddInputList: [op, [h.tensor(1)], 1, s],
      TFE_OpSetAttrIntList: [op, "axis", [1], 2],
      TFE_Execute: [op, [null], 1, s],
      TFE_OpGetName: [op, null],
      TFE_NewOp: [Promise.resolve(ctx), "Neg", s],
      TF_Dim: [h.tensor([1]), 1],
      TF_SetShape: [h.tensor([1]), [2], 1],
      TF_StringGetSize: [{}],
    };
    for (const [name, args] of Object.entries(misuses)) expect(() => c[name](...args)).toThrow(`${name}: `);
    await expect(c.TFE_TensorHandleResolve(gone, s)).rejects.toEqual(
      status("INVALID_ARGUMENT", "TFE_TensorHandleResolve"),
    );
    c.TFE_OpAddInput(op, h.handle(2), s);
    expect(await h.outcome(op)).toBe("FLOAT[]{-2}");
  });
});

describe.runIf(hasGpu)("on the GPU", () => {
  const where = (handle) => [c.TFE_TensorHandleDeviceName(handle, s), c.TFE_TensorHandleBackingDeviceName(handle, s)];
  const onGpu = (values) => c.TFE_TensorHandleCopyToDevice(h.handle(values), ctx, "GPU:0", s);

  beforeEach(async () => {
    await useDevice("GPU");
    ctx = await h.context();
  });

  test("a handle has a device and a backing device", () => {
    const x = onGpu([1, 2]);
    expect(where(h.handle([1]))).toEqual([CPU, CPU]);
    expect(where(x)).toEqual([GPU, GPU]);
    expect(where(h.run("Neg", [x], {}, ""))).toEqual([GPU, GPU]);
    expect(where(h.run("Shape", [x], {}, GPU))).toEqual([GPU, CPU]);
  });

  test.each([
    ["EXPLICIT", "INVALID_ARGUMENT", "INVALID_ARGUMENT", 0],
    ["WARN", "FLOAT[1]{-1}", "INT32[1]{-1}", 2],
    ["SILENT", "FLOAT[1]{-1}", "INT32[1]{-1}", 0],
    ["SILENT_FOR_INT32", "INVALID_ARGUMENT", "INT32[1]{-1}", 0],
  ])("the policy %s decides about inputs on the CPU", async (policy, float, int32, warnings) => {
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    c.TFE_ContextSetThreadLocalDevicePlacementPolicy(ctx, c[`TFE_DEVICE_PLACEMENT_${policy}`]);
    expect(await h.result("Neg", [h.handle([1])], {}, GPU)).toBe(float);
    expect(await h.result("Neg", [h.handle([1], c.TF_INT32)], {}, GPU)).toBe(int32);
    expect(await h.result("Neg", [onGpu([1])], {}, GPU)).toBe("FLOAT[1]{-1}");
    expect(warn).toHaveBeenCalledTimes(warnings);
    warn.mockRestore();
  });

  test("float64 asked for on the GPU needs soft placement", async () => {
    const x = h.handle([1], c.TF_DOUBLE);
    expect(await h.result("Neg", [x], {}, GPU)).toBe("NOT_FOUND");
    c.TFE_ContextSetSoftDevicePlacement(ctx, 1, s);
    expect(where(h.run("Neg", [x], {}, GPU))).toEqual([CPU, CPU]);
  });

  test("what is still on its way is unavailable until the handle is resolved", async () => {
    const negated = h.run("Neg", [onGpu([1, 1, 2])], {}, GPU);
    expect([c.TFE_TensorHandleDevicePointer(negated, s), h.code()]).toEqual([null, "UNAVAILABLE"]);
    const unique = h.run("Unique", [negated], {}, "");
    expect([c.TFE_TensorHandleDim(unique, 0, s), h.code()]).toEqual([-1, "UNAVAILABLE"]);
    await h.read(unique);
    await h.read(negated);
    expect(c.TFE_TensorHandleDim(unique, 0, s)).toBe(2);
    expect(c.TFE_TensorHandleDevicePointer(negated, s)).toHaveLength(12);
  });
});
