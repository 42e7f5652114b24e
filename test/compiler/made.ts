import * as tf from "eagerflow";

/** A tensor of values between -1 and 1 that depend only on `seed`. */
export function made(shape, seed = 1) {
  const length = shape.reduce((a, b) => a * b);
  return tf.tensor(
    Float32Array.from({ length }, (_, i) => Math.sin(i * seed + ((i * i) % 7))),
    shape,
  );
}
