import { type Coordinate, generate, type LazyTensor } from "../../ir/index.ts";
import type { Shape } from "../../tensor/index.ts";

/** The box of `shape` whose corner is at `starts`. It holds zeros wherever it sticks out of `input`. */
export function box(input: LazyTensor, starts: readonly Coordinate[], shape: Shape): LazyTensor {
  return generate(shape, input.dtype, (at) => input.at(at.map((coordinate, axis) => coordinate.add(starts[axis]))));
}

/** `length` positions along one axis, from `start`. */
export function narrow(input: LazyTensor, axis: number, start: number, length: number): LazyTensor {
  if (start === 0 && length === input.shape[axis]) return input;
  const starts = input.shape.map((_, dimension) => (dimension === axis ? start : 0));
  return box(input, starts, input.shape.with(axis, length));
}
