// Loses the device at each stage of a traced training step, and recovers. Run on its own, as Deno does, it prints a count.
import assert from "node:assert/strict";
import * as tf from "eagerflow";
import { FaultyGpu, STAGES } from "./faulty-gpu.ts";

/** Large enough to be on the device from the start. */
const SIZE = 20_000;
const isLoss = ({ code, message }) => code === "UNAVAILABLE" && /lost/.test(message);

/** Gives the number of losses that it injected: one at each of the step's calls of that stage. */
export async function loseAtEach(stage: keyof typeof STAGES): Promise<number> {
  const faulty = new FaultyGpu();
  const reasons: tf.StatusError[] = [];
  const start = () => tf.init({ device: "GPU", gpu: faulty.gpu, onDeviceLost: (error) => reasons.push(error) });
  const filled = (value: number) => tf.tensor(new Float32Array(SIZE).fill(value));
  await start();
  using weights = tf.variable(filled(1));
  using optimizer = tf.train.sgd(0.25);
  const step = tf.function((x) => optimizer.minimize(() => weights.sub(x).square().sum(), true));
  const train = () => {
    weights.assign(filled(1));
    const loss = step(filled(3));
    return [loss, Promise.allSettled([loss.data(), weights.data()])] as const;
  };
  for (let losses = 0; ; losses++) {
    faulty.loseAt(STAGES[stage], losses);
    const [loss, reading] = train();
    const outcomes = await reading;
    if (faulty.isArmed) {
      assert.deepEqual(
        outcomes.map(({ value }) => value?.[0]),
        [4 * SIZE, 2],
      );
      return losses;
    }
    assert.ok(isLoss(outcomes[1].reason), `the pending read gave ${outcomes[1].reason}`);
    assert.ok(
      outcomes[0].value?.[0] === 4 * SIZE || isLoss(outcomes[0].reason),
      `the loss gave ${outcomes[0].reason ?? outcomes[0].value}`,
    );
    await assert.rejects(loss.mul(weights).data(), isLoss);
    const context = await start();
    assert.deepEqual(reasons.splice(0).map(isLoss), [true]);
    await assert.rejects(weights.add(1).data(), isLoss);
    await context.wait();
  }
}

if (import.meta.main) {
  for (const stage of Object.keys(STAGES)) console.log(stage, await loseAtEach(stage as keyof typeof STAGES));
}
