// A user's program: three training steps of a convolutional network. Plain JavaScript, so that every host can load it.

/** Numbers in [-scale, scale] that any language can reproduce exactly. */
function pattern(tf, shape, scale) {
  const length = shape.reduce((a, b) => a * b);
  const values = Float32Array.from({ length }, (_, i) => ((((i * i) % 251) * 7 + i) % 201) / 100 - 1);
  return tf.tensor(values, shape).mul(scale);
}

export async function train(tf, device) {
  await tf.init({ device, threads: 2 });

  const images = pattern(tf, [32, 16, 16, 3], 1);
  const digits = Int32Array.from({ length: 32 }, (_, i) => i % 10);
  const labels = tf.oneHot(tf.tensor(digits), 10).toFloat();
  const filter = tf.variable(pattern(tf, [3, 3, 3, 16], 0.2));
  const weights = tf.variable(pattern(tf, [1024, 10], 0.05));
  const optimizer = tf.train.momentum(0.02, 0.9);

  function computeLoss() {
    const features = tf.maxPool(tf.conv2d(images, filter, 1, "same").relu(), 2, 2, "valid");
    return tf.losses.softmaxCrossEntropy(labels, features.reshape([32, -1]).matMul(weights));
  }
  const losses = [];
  for (let step = 0; step < 3; step++) losses.push(await optimizer.minimize(computeLoss, true).array());
  return { losses, device: weights.device, dispatches: tf.statistics().dispatches };
}
