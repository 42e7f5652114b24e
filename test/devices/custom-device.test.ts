import * as tf from "eagerflow";
import { beforeEach, describe, expect, test } from "vitest";
import { devices, status, useDevice } from "../support/index.ts";
import { BoxingDevice } from "./boxing-device.ts";

class CallingDevice extends BoxingDevice {
  call({ callee, inputs }) {
    this.log.push("call");
    return tf.device("CPU", () => callee.call(inputs.map((input) => this.dataOf(input)))).map((each) => this.box(each));
  }
}

describe.each(devices)("beside the %s", (local) => {
  let box: BoxingDevice;
  beforeEach(async () => {
    await useDevice(local);
    box = new BoxingDevice();
  });

  test("an op is placed by the scope, or else by its inputs, and an input travels once", async () => {
    const plain = tf.tensor([1, 2]);
    const x = tf.device(box, () => plain.neg());
    const y = x.add(plain);
    const home = tf.device("CPU", () => y.add(x));
    expect([x.device, y.device, y.backingDevice, y.shape]).toEqual([box.name, box.name, box.name, [2]]);
    expect(home.device).toMatch(/CPU:0$/);
    expect(box.log).toEqual(["in", "Neg", "AddV2", "out", "out"]);
    expect([await home.array(), await y.array()]).toEqual([
      [-1, -2],
      [0, 0],
    ]);
    tf.dispose([plain, x, y, home]);
    expect(box.boxes).toBe(0);
  });

  test("names find a device that was added", () => {
    const context = tf.currentContext();
    const named = new BoxingDevice("/job:lab/replica:0/task:3/device:CPU:0");
    context.addDevice(named);
    expect(["/job:lab", "/job:lab/task:3/cpu:0"].map((name) => context.findDevice(name))).toEqual([named, named]);
    expect(context.findDevice("CPU")).toBe(context.cpu);
    expect(() => context.addDevice(new BoxingDevice(named.name))).toThrow(status("ALREADY_EXISTS", named.name));
    expect(() => new BoxingDevice("/device:BOX:0")).toThrow(status("INVALID_ARGUMENT", "full name"));
    context.removeDevice(named);
    for (const name of ["/job:lab", "/task:7"]) {
      expect(() => tf.device(name, () => tf.ones([1]))).toThrow(status("INVALID_ARGUMENT", "no device"));
    }
  });

  test("an input that is still on its way keeps the order of a variable's ops", async () => {
    const counter = tf.device(box, () => tf.variable([1, 1]));
    const late = tf.tensor([1, 2]).square();
    counter.assignAdd(late);
    const between = counter.mul(1);
    counter.assign([7, 7]);
    expect([await between.array(), await counter.array()]).toEqual([
      [2, 5],
      [7, 7],
    ]);
  });

  test("a shape that depends on values arrives later, and ops do not wait for it", async () => {
    const found = tf.raw.Where({ condition: tf.tensor([true, false, true]).to(box) }).add(1n);
    expect(await found.array()).toEqual([[1n], [3n]]);
    expect([found.shape, found.device]).toEqual([[2, 1], box.name]);
  });

  const train = async (device, wrap) => {
    const weights = tf.device(device, () => tf.variable([[0.5], [-1]]));
    const optimizer = tf.train.adam(0.1);
    const step = wrap((x) => optimizer.minimize(() => x.matMul(weights).sub(3).square().mean(), true));
    const losses = [];
    for (let count = 0; count < 4; count++) {
      const cost = tf.tidy(() => step(tf.tensor([1, 2, 3, count], [2, 2])));
      losses.push(await cost.array());
      cost.dispose();
    }
    await tf.currentContext().wait();
    step.dispose?.();
    weights.dispose();
    optimizer.dispose();
    return losses;
  };

  test.each([
    ["eagerly", (step) => step],
    ["in tf.function", tf.function],
  ])("an optimiser trains its variables %s", async (_, wrap) => {
    const expected = await train("CPU", wrap);
    expect(await train(box, wrap)).toEqual(expected.map((loss) => expect.closeTo(loss, 3)));
    expect(box.log.filter((name) => name === "ResourceApplyAdam")).toHaveLength(4);
    expect(box.boxes).toBe(0);
  });

  test("a function goes whole, with a copy of each local variable that it only reads", async () => {
    const caller = new CallingDevice();
    const scale = tf.variable(2);
    const scaled = tf.function((x) => x.mul(scale).add(1));
    const run = () => tf.device(caller, () => scaled(tf.tensor([1, 2]))).array();
    expect([await run(), await run()]).toEqual([
      [3, 5],
      [3, 5],
    ]);
    expect(caller.log.filter((name) => !["in", "out"].includes(name))).toEqual([
      "VarHandleOp",
      "AssignVariableOp",
      "call",
      "call",
    ]);
    scale.assignAdd(1);
    expect(await run()).toEqual([4, 7]);

    const bump = tf.function((x) => void scale.assignAdd(x.sum()));
    tf.device(caller, () => bump(tf.tensor([1, 2])));
    expect(await scale.array()).toBe(6);
  });

  test("gradients cross devices", async () => {
    const other = new BoxingDevice();
    const slope = tf.grad((x) => x.to(box).square().to(other).mul(x).sum())(tf.tensor([1, 2]));
    expect(await slope.array()).toEqual([3, 12]);
  });

  test("what a method throws, or gives wrongly, becomes the op's status", async () => {
    const x = tf.tensor([1, 2]).to(box);
    expect(() => x.matMul(x)).toThrow(expect.objectContaining({ code: "INVALID_ARGUMENT" }));
    box.execute = () => {
      throw new TypeError("no such luck");
    };
    expect(() => x.neg()).toThrow(status("INTERNAL", "no such luck"));
    box.execute = () => [];
    expect(() => x.neg()).toThrow(status("INTERNAL", "1 outputs"));
    box.execute = () => [box.box(tf.scalar(1))];
    expect(() => x.neg()).toThrow(status("INTERNAL", "float32 [2]"));
    box.copyOut = () => Promise.reject(new tf.StatusError("DATA_LOSS", "gone"));
    await expect(x.data()).rejects.toEqual(status("DATA_LOSS", "gone"));
  });
});
