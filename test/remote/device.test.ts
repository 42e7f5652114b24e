import * as tf from "eagerflow";
import { beforeEach, describe, expect, test } from "vitest";
import { devices, near, status, useDevice } from "../support/index.ts";
import { connectInProcess } from "./in-process.ts";

describe.each(devices)("a remote %s", (type) => {
  let peer: Awaited<ReturnType<typeof connectInProcess>>;
  const there = (body) => tf.device(peer.device, body);
  const settle = () => tf.currentContext().wait();
  beforeEach(async () => {
    await useDevice(type);
    peer = await connectInProcess(type);
  });

  test("a thousand ops go in one batch with their shapes known, and their handles are freed", async () => {
    const total = tf.tidy(() => {
      let x = there(() => tf.zeros([100]));
      for (let step = 0; step < 1000; step++) x = x.add(1);
      return x.sum();
    });
    expect([total.shape, total.device]).toEqual([[], peer.device.name]);
    expect(await total.array()).toBe(100_000);
    expect(peer.batches).toHaveLength(1);
    total.dispose();
    await settle();
    expect(peer.service.handleCount).toBe(0);
  });

  test("data that is sent stays usable here, and a shape that depends on values arrives", async () => {
    const local = tf.range(0, 100_000);
    const found = tf.raw.Where({ condition: local.to(peer.device).greater(99_997) });
    expect([await found.array(), found.shape]).toEqual([
      [[99_998n], [99_999n]],
      [2, 1],
    ]);
    expect((await local.data())[99_999]).toBe(99_999);
    expect(await there(() => tf.raw.StringUpper({ input: tf.tensor(["a".repeat(300)]) })).array()).toEqual([
      "A".repeat(300),
    ]);
  });

  test("a failure reaches what depends on it, stops its assignments, and spares the rest", async () => {
    const weights = there(() => tf.variable([1, 2]));
    const bad = there(() => tf.raw.CheckNumerics({ tensor: tf.log(tf.tensor([-1, 1])), message: "batch" }));
    weights.assignAdd(bad);
    const [derived, other] = [bad.add(1), there(() => tf.tensor([3]).square())];
    await expect(derived.data()).rejects.toEqual(status("INVALID_ARGUMENT", peer.task.name));
    expect([await other.array(), await weights.array()]).toEqual([[9], [1, 2]]);
    weights.assignAdd(bad);
    await expect(weights.data()).rejects.toEqual(status("INVALID_ARGUMENT", "batch"));
    expect(await weights.array()).toEqual([1, 2]);
  });

  test("an asynchronous executor's wait reports a failure that nothing reads", async () => {
    tf.currentContext().executor = new tf.Executor({ isAsync: true });
    there(() => tf.raw.GatherV2({ params: tf.tensor([1, 2]), indices: 9, axis: 0 }));
    await expect(settle()).rejects.toEqual(status("INVALID_ARGUMENT", peer.task.name));
    expect(await there(() => tf.tensor([3]).square()).array()).toEqual([9]);
  });

  function training(device) {
    const weights = tf.device(device, () => tf.variable([[0.5], [-1]], true, "weights"));
    const optimizer = tf.train.adam(0.1);
    const step = tf.function((x) =>
      optimizer.minimize(() => x.matMul(weights).sub(3).square().mean(), true, [weights]),
    );
    const run = (count) => tf.tidy(() => step(tf.tensor([1, 2, 3, count], [2, 2]))).array();
    return { weights, optimizer, step, run };
  }

  test("a training step with its optimiser is registered once, and is then one op", async () => {
    const [local, remote] = [training("CPU"), training(peer.device)];
    expect([await remote.run(0)]).toEqual(near([await local.run(0)], 3));
    expect(peer.sent().filter((name) => ["register", "call"].includes(name))).toEqual(["register", "call"]);
    expect([await remote.run(1), await remote.run(2)]).toEqual(near([await local.run(1), await local.run(2)], 3));
    expect(peer.sent()).toEqual(["call", "read", "call", "read"]);
    remote.step.dispose();
    await settle();
    expect(peer.sent()).toEqual(["remove"]);
  });

  test("after a loss, variables say so until they are assigned, and the same step goes on", async () => {
    const [local, remote] = [training("CPU"), training(peer.device)];
    await Promise.all([local.run(0), remote.run(0)]);
    const stale = there(() => tf.ones([100]));
    const lost = remote.run(1);
    peer.task.lose(new tf.StatusError("UNAVAILABLE", "it is gone"));
    await expect(lost).rejects.toEqual(status("UNAVAILABLE", peer.task.name));
    expect(() => remote.run(1)).toThrow(status("UNAVAILABLE", "it is gone"));
    expect(await local.weights.data()).toHaveLength(2);
    peer.restart();
    expect(() => remote.run(1)).toThrow(status("ABORTED", "restore it from a checkpoint"));
    await expect(stale.data()).rejects.toEqual(status("ABORTED", "lost"));
    remote.weights.assign(local.weights);
    await remote.optimizer.setWeights(await local.optimizer.getWeights());
    expect([await remote.run(1), await remote.run(2)]).toEqual(near([await local.run(1), await local.run(2)], 3));
  });

  test("a function whose whole body is in the device's scope is one op too", async () => {
    tf.currentContext().addDevice(peer.device);
    const f = tf.function((x) => there(() => x.add(1).square()));
    expect(await f(tf.tensor([1, 2])).array()).toEqual([4, 9]);
    expect(peer.sent()).toEqual(["register", "call", "read"]);
  });

  test("loops, branches and gradients run there", async () => {
    const x = tf.tensor([1, 2]).to(peer.device);
    const [doubled] = there(() =>
      tf.whileLoop(
        (y) => y.sum().less(20),
        (y) => [y.mul(2)],
        [x],
      ),
    );
    expect([await doubled.array(), doubled.device]).toEqual([[8, 16], peer.device.name]);
    expect(
      await tf
        .grad((y) => y.square().sum())(x)
        .array(),
    ).toEqual([2, 4]);
  });
});

test("unanswered work is refused past its limit, and accepted again once it has been answered", async () => {
  await useDevice("CPU");
  const { device } = await connectInProcess("CPU");
  let x = tf.tensor([1]).to(device);
  const negate = () => {
    using previous = x;
    x = previous.neg();
  };
  for (let count = 0; count < 250_000; count++) negate();
  const kept = x;
  expect(() => kept.neg()).toThrow(status("RESOURCE_EXHAUSTED", "await t.data()"));
  expect(await kept.array()).toEqual([1]);
  expect(await kept.neg().array()).toEqual([-1]);
});
