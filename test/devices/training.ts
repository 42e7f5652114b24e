import * as tf from "eagerflow";

const wave = (shape, phase) =>
  tf.tensor(
    Float32Array.from({ length: shape[0] * shape[1] }, (_, index) => Math.sin(index * 1.7 + phase) / 2),
    shape,
  );

/** A small network with fixed first weights. Its loss reads the batch's shape, as many do. */
export function createNetwork() {
  const weights = tf.tidy(() => [tf.variable(wave([4, 8], 0)), tf.variable(wave([8, 2], 1))]);
  const predict = (x) => x.matMul(weights[0]).tanh().matMul(weights[1]);
  const loss = (x, y) => predict(x).sub(y).square().sum().div(x.shape[0]);
  return { weights, predict, loss };
}

/** The loss of each step. Some batches divide unevenly, and one leaves devices with nothing. */
export async function lossesOf(step, sizes = [6, 6, 7, 1, 6, 5]) {
  const losses = [];
  for (const [number, size] of sizes.entries()) {
    using loss = tf.tidy(() => step(wave([size, 4], number), wave([size, 2], -number)));
    losses.push(await loss.array());
  }
  return losses;
}

export async function trainAlone() {
  const { weights, loss } = createNetwork();
  using optimizer = tf.train.adam(0.05);
  const losses = await lossesOf((x, y) => optimizer.minimize(() => loss(x, y), true));
  const final = await weights[1].data();
  tf.dispose(weights);
  return { losses, final };
}

export async function trainInParallel(devices, { replicatesVariables = true } = {}) {
  using replicas = await tf.dataParallel(devices);
  const { weights, loss } = replicatesVariables ? replicas.scope(createNetwork) : createNetwork();
  using optimizer = tf.train.adam(0.05);
  const step = replicas.trainingStep(optimizer, loss);
  const losses = await lossesOf(step);
  const final = await weights[1].data();
  step.dispose();
  tf.dispose(weights);
  return { losses, final };
}

/** The greatest difference between two runs' losses and final weights. */
export function distance(first, second) {
  const [a, b] = [first, second].map(({ losses, final }) => [...losses, ...final]);
  return Math.max(...a.map((value, index) => Math.abs(value - b[index])));
}
