import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import * as tf from "eagerflow";
import { cancellable } from "eagerflow/extend";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { devices, status, useDevice } from "../support/index.ts";
import { createNetwork, distance, lossesOf, trainAlone, trainInParallel } from "./training.ts";

beforeAll(() => useDevice("CPU"));

/** What `body` adds to a worker's totals. */
async function growth(worker, body) {
  const before = await worker.statistics();
  await body();
  await tf.currentContext().wait();
  const after = await worker.statistics();
  return Object.fromEntries(Object.entries(after).map(([name, total]) => [name, total - before[name]]));
}

describe.each(devices)("a worker on the %s", (device) => {
  let worker: tf.WorkerDevice;
  beforeAll(async () => {
    worker = await tf.createWorker({ device, threads: 1 });
  });
  afterAll(() => worker.close());

  test("is a device of the context, and computes on its own", async () => {
    expect(worker.name).toMatch(new RegExp(`^/job:local_worker/replica:0/task:\\d+/device:${device}:0$`));
    const here = tf.statistics().dispatches;
    const { dispatches } = await growth(worker, async () => {
      const product = tf.device(worker.name, () => tf.ones([64, 32]).matMul(tf.ones([32, 64])));
      expect([product.device, product.shape, await product.mean().array()]).toEqual([worker.name, [64, 64], 32]);
    });
    expect([dispatches > 0, tf.statistics().dispatches]).toEqual([true, here]);
  });

  test("a thousand ops and their read take one message, and freeing takes one", async () => {
    const { batches, handles } = await growth(worker, async () => {
      using total = tf.tidy(() => {
        let x = tf.scalar(0).to(worker);
        for (let count = 0; count < 1000; count++) x = x.add(1);
        return x;
      });
      expect(await total.array()).toBe(1000);
    });
    expect([batches, handles]).toEqual([2, 0]);
  });

  test.each([
    ["eager", (step) => step],
    ["traced", tf.function],
  ])("%s training gives the same losses, at a message or two for each step", async (_, wrap) => {
    const alone = await trainAlone();
    const { batches, handles } = await growth(worker, async () => {
      const { weights, loss } = tf.device(worker, createNetwork);
      using optimizer = tf.train.adam(0.05);
      const step = wrap((x, y) => optimizer.minimize(() => loss(x, y), true));
      const losses = await lossesOf(step);
      expect(distance({ losses, final: await weights[1].data() }, alone)).toBeLessThan(1e-3);
      step.dispose?.();
      tf.dispose(weights);
    });
    expect(batches).toBeLessThanOrEqual(2 * alone.losses.length + 2);
    expect(handles).toBe(0);
  });

  test("a loaded model runs there, and its weights travel once", async () => {
    const model = await tf.loadSavedModel(fileURLToPath(new URL("../../examples/digits/saved-model", import.meta.url)));
    const images = tf.randomUniform([3, 8, 8, 1], 0, 1, "float32", 1);
    const scoresOf = () => Object.values(model.signatures.serving_default(images))[0];
    const expected = await scoresOf().data();
    const run = async () => {
      using scores = tf.device(worker, scoresOf);
      expect(scores.backingDevice).toBe(worker.name);
      expect([...(await scores.data())]).toEqual([...expected].map((score) => expect.closeTo(score, 3)));
    };
    expect((await growth(worker, run)).handles).toBeGreaterThan(2);
    expect((await growth(worker, run)).handles).toBe(0);
    expect(scoresOf().device).toMatch(/localhost/);
  });

  test("a variable may start from a value whose shape is pending", async () => {
    const kinds = tf.variable(tf.raw.Unique({ x: tf.tensor([1, 1, 2]).to(worker) })[0]);
    expect([(await kinds.ready()).shape, await kinds.assignAdd([1, 1]).array()]).toEqual([[2], [2, 3]]);
  });

  test("an op that fails there names the worker, which goes on", async () => {
    const table = tf.tensor([1, 2]).to(worker);
    await expect(tf.raw.Gather({ params: table, indices: [5] }).data()).rejects.toEqual(
      status("INVALID_ARGUMENT", worker.task),
    );
    expect(await table.sum().array()).toBe(3);
  });
});

test("data is transferred, and the sender's tensor stays whole", async () => {
  const post = vi.spyOn(Worker.prototype, "postMessage");
  using worker = await tf.createWorker({ device: "CPU", threads: 1 });
  using local = tf.range(0, 1 << 20);
  expect((await local.to(worker).data()).at(-1)).toBe((1 << 20) - 1);
  const moved = post.mock.calls.flatMap(([, buffers]) => buffers ?? []);
  post.mockRestore();
  expect([moved.map(({ byteLength }) => byteLength), local.dataSync()[5]]).toEqual([[0], 5]);
});

test("two workers and this thread train with one device's losses", async () => {
  const workers = await tf.createWorkers(2, { device: "CPU" });
  const alone = await trainAlone();
  using parallel = await tf.parallelDevice(workers);
  expect(
    parallel
      .split(tf.ones([4, 6]))
      .reshape([-1, 3])
      .sum(0).shape,
  ).toEqual([3]);
  for (const replicatesVariables of [true, false]) {
    const { batches, handles } = await growth(workers[0], async () => {
      expect(distance(await trainInParallel([...workers, "CPU"], { replicatesVariables }), alone)).toBeLessThan(1e-4);
    });
    expect(batches).toBeLessThan(16 * alone.losses.length);
    expect(handles).toBe(0);
  }
  await Promise.all(workers.map((worker) => worker.close()));
});

describe("the end of a worker fails its work, and no other", () => {
  async function expectEnded(end, expected) {
    const post = vi.spyOn(Worker.prototype, "postMessage");
    const worker = await tf.createWorker({ device: "CPU", threads: 1 });
    const [thread] = post.mock.contexts;
    post.mockRestore();
    const weights = tf.device(worker, () => tf.variable([1, 2]));
    expect(await weights.array()).toEqual([1, 2]);
    const endless = () =>
      tf.whileLoop(
        (x) => x.greater(0),
        (x) => [x.add(1)],
        [weights.sum()],
      )[0];
    const reading = tf.function(endless)().data();
    await undefined;
    const failed = expect(reading).rejects.toEqual(expected(worker));
    await end(worker, thread);
    await failed;
    expect(() => tf.device(worker.name, () => tf.ones([2]).neg())).toThrow(expected(worker));
    await tf.currentContext().wait();
    weights.dispose();
    expect(await tf.variable([3]).add(1).array()).toEqual([4]);
  }

  test("when it is closed", () =>
    expectEnded(
      (worker) => worker.close(),
      ({ task }) => status("CANCELLED", `${task} was closed`),
    ));

  test("when it dies", () =>
    expectEnded(
      (_, thread) => thread.terminate(),
      ({ task }) => status("UNAVAILABLE", `${task} has died`),
    ));

  test("in a parallel device", async () => {
    const workers = await tf.createWorkers(2, { device: "CPU" });
    using replicas = await tf.dataParallel(workers);
    const step = replicas.trainingStep(tf.train.sgd(0.1), replicas.scope(createNetwork).loss);
    await lossesOf(step, [4]);
    const failed = expect(lossesOf(step, [4])).rejects.toEqual(status("CANCELLED", workers[1].task));
    await workers[1].close();
    await failed;
    await tf.currentContext().wait();
    expect(await tf.scalar(2).to(workers[0]).square().array()).toBe(4);
    await workers[0].close();
  });
});

describe("a loop in a worker stops", () => {
  let workers: tf.WorkerDevice[];
  beforeAll(async () => {
    workers = await tf.createWorkers(2, { device: "CPU" });
  });
  afterAll(() => Promise.all(workers.map((worker) => worker.close())));
  const check = (tensor) => tf.raw.CheckNumerics({ tensor, message: "state" });
  /** It ends only if `x` is not finite. */
  const loop = (x) =>
    tf.whileLoop(
      (y) => y.notEqual(0),
      (y) => [check(y)],
      [x],
    )[0];
  const expectIdle = async () => {
    await tf.currentContext().wait();
    for (const worker of workers) expect(await tf.scalar(2).to(worker).square().array()).toBe(4);
  };

  test.each([
    ["eager", loop],
    ["traced", tf.function(loop)],
  ])("when it is cancelled, %s", async (_, run) => {
    const result = cancellable(AbortSignal.timeout(100), () => run(tf.scalar(1).to(workers[0])));
    await expect(result.data()).rejects.toEqual(status("DEADLINE_EXCEEDED", workers[0].task));
    await expectIdle();
  });

  test("when another component of its parallel op fails", async () => {
    using parallel = await tf.parallelDevice(workers);
    const results = tf.function(loop)(parallel.pack([tf.scalar(1), tf.scalar(Number.NaN)]));
    await expect(parallel.unpack(results)[0].data()).rejects.toEqual(status("INVALID_ARGUMENT", workers[1].task));
    await expectIdle();
  });

  test("when another task of `start` fails", async () => {
    using parallel = await tf.parallelDevice(workers);
    const work = parallel.start((device, index) =>
      tf
        .function(loop)(tf.scalar([1, Number.NaN][index]).to(device))
        .data(),
    );
    await expect(work.join()).rejects.toEqual(status("INVALID_ARGUMENT", workers[1].task));
    await expectIdle();
  });
});

test("bad options are refused", async () => {
  await expect(tf.createWorkers(0)).rejects.toEqual(status("INVALID_ARGUMENT", "number of workers"));
  await expect(tf.createWorker("GPU")).rejects.toEqual(status("INVALID_ARGUMENT", "object"));
  await expect(tf.createWorker({ thread: 2 })).rejects.toEqual(status("INVALID_ARGUMENT", "not thread"));
  await expect(tf.createWorker({ threads: 0 })).rejects.toEqual(status("INVALID_ARGUMENT", "threads is 0"));
  await expect(tf.createWorker({ device: "TPU" })).rejects.toEqual(status("INVALID_ARGUMENT", "TPU"));
});
