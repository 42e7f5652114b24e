// Checks gradients against finite differences, for the attrs and the orders that no recorded case has.
import * as tf from "eagerflow";
import { expect } from "vitest";

export type Differentiable = (...inputs: tf.Tensor[]) => tf.Tensor;

/** Repeatable values in (-1, 1), no two of them close. */
export function sample(shape: readonly number[], seed: number, dtype: tf.DType = "float32"): tf.Tensor {
  const size = shape.reduce((product, extent) => product * extent, 1);
  const values = Array.from(
    { length: size },
    (_, index) => ((((index + 1) * 0.618034 + seed * 0.414214) % 1) - 0.5) * 2,
  );
  return tf.tensor(values, [...shape], dtype);
}

function innerProduct(x: tf.Tensor, y: tf.Tensor): tf.Tensor {
  const input = tf.raw.Reshape({ tensor: tf.raw.Mul({ x, y }), shape: [-1] });
  return tf.raw.Sum({ input, axis: 0 });
}

function weighted(fn: Differentiable): Differentiable {
  return (...inputs) => {
    const result = fn(...inputs);
    return innerProduct(result, sample(result.shape, 7, result.dtype));
  };
}

/** The gradient of a weighted sum of `fn`, by the input at `position`. */
export function derivative(fn: Differentiable, position: number): Differentiable {
  return (...inputs) => {
    const tape = new tf.GradientTape();
    tape.watch(inputs[position]);
    const total = tape.record(() => weighted(fn)(...inputs));
    return tape.gradient(total, inputs[position]) ?? tf.raw.ZerosLike({ x: inputs[position] });
  };
}

/** For a function that is linear in each input, a `step` of 1 is exact. */
export async function expectTrueGradients(
  fn: Differentiable,
  inputs: tf.Tensor[],
  step: number,
  tolerance: number,
): Promise<void> {
  for (const [position, x] of inputs.entries()) {
    const direction = sample(x.shape, 11 + position, x.dtype);
    const [ahead, behind] = [step, -step].map((distance) => {
      const moved = tf.raw.AddV2({ x, y: tf.raw.Mul({ x: direction, y: distance }) });
      return weighted(fn)(...inputs.with(position, moved));
    });
    const gradient = derivative(fn, position)(...inputs);
    expect(gradient.shape).toEqual(x.shape);
    const [after, before, slope] = await Promise.all(
      [ahead, behind, innerProduct(gradient, direction)].map(async (scalar) => Number((await scalar.data())[0])),
    );
    const error = Math.abs((after - before) / (2 * step) - slope);
    expect(error, `the error in input ${position}'s slope of ${slope}`).toBeLessThan(tolerance * (1 + Math.abs(slope)));
  }
}
