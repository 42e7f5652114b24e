// Long runs, and the gauges that must stay flat under them.
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import * as tf from "eagerflow";
import * as c from "eagerflow/capi";

export interface Load {
  /** Its full size. */
  readonly count: number;
  /** Does the repetitions from `first` up to `end`. `reopen` makes a new default context with this many threads. */
  run(first: number, end: number, reopen: (threads: number) => Promise<tf.Context>): Promise<void>;
}

async function readAndDispose(make: () => tf.Tensor): Promise<void> {
  using result = tf.tidy(make);
  await result.data();
}

export const LOADS: Record<string, Load> = {
  ops: {
    count: 1_000_000,
    async run(first, end) {
      using weights = tf.tidy(() => tf.variable(tf.ones([16, 16])));
      using rows = tf.tidy(() => tf.range(0, 16, 1, "int32").add(tf.zeros([16], "int32")));
      for (let op = first; op < end; op += 20) {
        tf.tidy(() => {
          let next = tf.gather(weights, rows).matMul(weights);
          for (let pair = 0; pair < 8; pair++) next = next.add(op).tanh();
          weights.assign(next.neg());
        });
      }
      await weights.data();
    },
  },
  shapes: {
    count: 10_000,
    async run(first, end) {
      for (let shape = first; shape < end; shape++) {
        const [rows, columns] = [1 + (shape % 100), 2 + Math.floor(shape / 100)];
        const result = tf.tidy(() => {
          const x = tf.fill([rows, columns], 0.5);
          return x.matMul(x, false, true).add(1).softmax().sum(0);
        });
        await result.data();
        result.dispose();
      }
    },
  },
  functions: {
    count: 1000,
    async run(first, end) {
      for (let number = first; number < end; number++) {
        using captured = tf.fill([32, 32], number);
        const traced = tf.function((x: tf.Tensor) => x.matMul(captured).add(number).tanh().sum());
        for (let call = 0; call < 3; call++) await readAndDispose(() => traced(tf.ones([4, 32])));
        traced.dispose();
      }
    },
  },
  models: {
    count: 100,
    async run(first, end) {
      for (let number = first; number < end; number++) {
        const model = await tf.loadSavedModel("test/models/made/keras-mlp");
        for (let call = 0; call < 3; call++)
          await readAndDispose(() => model.signatures.serving_default({ features: tf.ones([1, 20]) }).output_0);
        model.dispose();
      }
    },
  },
  contexts: {
    count: 100,
    async run(first, end, reopen) {
      for (let number = first; number < end; number++) {
        await reopen(number % 5 === 0 ? 3 : 2);
        await readAndDispose(() => tf.randomNormal([128, 128], 0, 1, "float32", number).square().sum());
        const [options, status] = [c.TFE_NewContextOptions(), c.TF_NewStatus()];
        const context = await c.TFE_NewContext(options, status);
        if (context === null) throw new Error(c.TF_Message(status));
        c.TFE_DeleteContext(context);
        c.TFE_DeleteContextOptions(options);
        c.TF_DeleteStatus(status);
      }
      await reopen(2);
    },
  },
};

setFlagsFromString("--expose-gc");
const collect: () => void = runInNewContext("gc");

let workers = 0;
process.on("worker", (worker) => {
  workers++;
  worker.once("exit", () => workers--);
});

/** Sizes are in bytes. */
export async function gauges() {
  await tf.currentContext().wait();
  for (let round = 0; round < 2; round++) {
    await sleep(20);
    collect();
  }
  const { numTensors, numBytesOnDevice, numBytesReserved } = tf.memory();
  return {
    heap: process.memoryUsage().heapUsed,
    tensors: numTensors,
    device: numBytesOnDevice,
    reserved: numBytesReserved,
    wasm: tf.device("CPU", tf.memory).numBytesReserved,
    workers,
  };
}
