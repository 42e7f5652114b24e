import * as tf from "eagerflow";
import { CancellationManager, cancellable } from "eagerflow/extend";
import { beforeEach, describe, expect, test } from "vitest";
import { leaked, NOTHING } from "../graph/leaks.ts";
import { devices, useDevice } from "../support/index.ts";
import { DOUBLING_LOOP, loadNodes } from "./graph-defs.ts";

const endless = (x) =>
  tf.whileLoop(
    (y) => y.greater(-1),
    (y) => [y.abs().add(1)],
    [x],
  )[0];
const countTo = (limit) =>
  tf.whileLoop(
    (y) => y.less(limit),
    (y) => [y.add(1)],
    [tf.scalar(0)],
  )[0];

function soon() {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), 5);
  return controller.signal;
}

const failsWith = (code, tensor) => expect(tensor.data()).rejects.toMatchObject({ code });

describe.each(devices)("%s", (device) => {
  beforeEach(() => useDevice(device));

  const nested = (x) =>
    tf.whileLoop(
      (y) => y.greater(-1),
      (y) => [endless(y)],
      [x],
    )[0];
  const recorded = (x) => {
    const tape = new tf.GradientTape();
    tape.watch(x);
    return tape.record(() => tf.function(endless)(x));
  };

  test.each([
    ["eager", endless],
    ["traced", tf.function(endless)],
    ["nested", tf.function(nested)],
    ["recorded", recorded],
  ])("an endless %s loop stops, and the context goes on", async (_, loop) => {
    await failsWith(
      "CANCELLED",
      cancellable(soon(), () => loop(tf.scalar(1))),
    );
    expect(await countTo(3).array()).toBe(3);
  });

  test("so does one in a SavedModel, and one of TensorFlow 1 in a GraphDef", async () => {
    const signature = { fn: ({ x }) => ({ y: endless(x) }), inputs: { x: { shape: [], dtype: "float32" } } };
    await tf.saveSavedModel(`ram://endless/${device}`, { signatures: { serving_default: signature } });
    using model = await tf.loadSavedModel(`ram://endless/${device}`);
    await failsWith("CANCELLED", cancellable(soon(), () => model.signatures.serving_default({ x: 1 })).y);
    using graph = await loadNodes(DOUBLING_LOOP);
    await expect(cancellable(soon(), () => graph.run({ x: 0 }, ["y"]))).rejects.toMatchObject({ code: "CANCELLED" });
    const [y] = await graph.run({ x: 3 }, ["y"]);
    expect(await y.array()).toBe(12);
  });

  test("a timeout is DEADLINE_EXCEEDED, and an outer signal reaches an inner scope", async () => {
    const never = new AbortController().signal;
    const result = cancellable(AbortSignal.timeout(5), () => cancellable(never, () => endless(tf.scalar(1))));
    await failsWith("DEADLINE_EXCEEDED", result);
  });

  test("a loop that ends gives its result and its gradient", async () => {
    const cube = tf.function(
      (x) =>
        tf.whileLoop(
          (y) => y.less(20),
          (y) => [y.mul(x)],
          [x],
        )[0],
    );
    const slope = cancellable(new AbortController().signal, () => tf.grad(cube)(tf.scalar(3)));
    expect(await slope.array()).toBe(27);
  });

  test("a cancelled loop frees what it held", async () => {
    const loop = tf.function(countTo);
    // The abort may come before the body has run once, and so made its constants.
    await loop(tf.scalar(2)).data();
    expect(await leaked(() => [cancellable(soon(), () => loop(tf.scalar(Infinity)))])).toEqual(NOTHING);
  });

  test("a function does not start under a signal that has aborted", async () => {
    const total = tf.variable(tf.scalar(0));
    const bump = tf.function(() => total.assignAdd(1));
    expect(() => cancellable(AbortSignal.abort(), bump)).toThrow(/cancelled/);
    expect(await total.array()).toBe(0);
  });

  describe("Send and Recv", () => {
    const key = { tensor_name: "t", send_device: "CPU:0", recv_device: "CPU:0", send_device_incarnation: 1 };
    const send = (tensor) => tf.raw.Send({ ...key, tensor });
    const recv = (tensor_type = "float32") => tf.raw.Recv({ ...key, tensor_type });

    test("receivers that wait are served in order, and a cancelled one loses nothing", async () => {
      const controller = new AbortController();
      const received = [recv(), cancellable(controller.signal, recv), recv()];
      controller.abort();
      for (const value of [1, 2, 3]) send(tf.scalar(value).mul(10));
      await failsWith("CANCELLED", received[1]);
      expect(await Promise.all([received[0], received[2], recv()].map((each) => each.array()))).toEqual([10, 20, 30]);
    });

    test("the dtypes must agree", () => {
      send(tf.scalar(1));
      expect(() => recv("int32")).toThrow(/sent as float32/);
    });

    test("the end of the context fails those that wait", async () => {
      const waiting = [recv(), recv()];
      tf.currentContext().dispose();
      for (const each of waiting) await failsWith("CANCELLED", each);
    });
  });
});

test("a manager follows a signal, and runs every callback although one throws", () => {
  const controller = new AbortController();
  const follower = new CancellationManager(controller.signal);
  controller.abort();
  expect([follower.isCancelled, follower.signal.aborted]).toEqual([true, true]);

  const manager = new CancellationManager();
  const seen = [];
  manager.register(manager.newToken(), () => JSON.parse("{"));
  manager.register(manager.newToken(), () => seen.push([manager.isCancelling, manager.isCancelled]));
  expect(() => manager.cancel()).toThrow(SyntaxError);
  expect([seen, manager.isCancelled]).toEqual([[[true, false]], true]);
});

test("cancellable refuses what is not a signal", () => {
  expect(() => cancellable(new AbortController(), () => 1)).toThrow(/controller.signal/);
});
