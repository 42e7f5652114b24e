// The gradients of reductions, and the shape arithmetic that they need when dimensions are unknown.
import { accumulatorOf } from "../../ir/index.ts";
import { isKnown, type Shape, sizeOf } from "../../tensor/index.ts";
import {
  allAxesOf,
  broadcastTo,
  cast,
  conjugate,
  div,
  invoke,
  invokeAll,
  mul,
  type Operand,
  rankOf,
  reshape,
  shapeOf,
  sum,
  type Tensor,
  transpose,
  where,
} from "../emit.ts";
import { pack } from "../movement/index-tensors.ts";
import { reducedShape } from "./along-axes.ts";

/** One call of a reduction. */
export interface Reduced {
  readonly input: Tensor;
  readonly axis: Tensor;
  readonly output: Tensor;
  readonly keepsRank: boolean;
}

function knownGeometry({ input, axis }: Reduced): { shape: Shape; axes: number[] } | undefined {
  const [shape, values] = [input.partialShape, axis.knownValues];
  if (shape === null || !isKnown(shape) || values === undefined) return undefined;
  return { shape, axes: Array.from(values, (value: number) => (value < 0 ? value + shape.length : value)) };
}

/** For each dimension of the input, whether it is reduced. */
function reducedMask({ input, axis }: Reduced): Tensor {
  const axes = invoke("FloorMod", { x: reshape(cast(axis, "int32"), [-1, 1]), y: rankOf(input) });
  return invoke("Any", { input: invoke("Equal", { x: axes, y: allAxesOf(input) }), axis: 0 });
}

function productOf(input: Operand): Tensor {
  return invoke("Prod", { input, axis: 0 });
}

/** `value`, which has the output's shape, in a shape that broadcasts against the input. */
function aligned(value: Tensor, call: Reduced): Tensor {
  if (call.keepsRank) return value;
  const known = knownGeometry(call);
  if (known === undefined) return reshape(value, where(reducedMask(call), 1, shapeOf(call.input)));
  const areLeading = known.axes.every((axis) => axis < known.axes.length);
  return areLeading ? value : reshape(value, reducedShape(known.shape, known.axes, true));
}

export function sumGradient(dy: Tensor, call: Reduced): Tensor {
  return broadcastTo(aligned(dy, call), shapeOf(call.input));
}

export function meanGradient(dy: Tensor, call: Reduced): Tensor {
  // A count can be too large for a 16-bit float.
  const wide = cast(dy, accumulatorOf(dy.dtype));
  const known = knownGeometry(call);
  const count = known
    ? sizeOf(known.axes.map((axis) => known.shape[axis]))
    : cast(productOf(where(reducedMask(call), shapeOf(call.input), 1)), wide.dtype);
  return sumGradient(cast(div(wide, count), dy.dtype), call);
}

/** Equal extremes share the gradient equally. */
export function extremeGradient(dy: Tensor, call: Reduced): Tensor {
  const isExtreme = cast(invoke("Equal", { x: call.input, y: aligned(call.output, call) }), dy.dtype);
  return mul(isExtreme, div(aligned(dy, call), sum(isExtreme, call.axis, true)));
}

export function normGradient(dy: Tensor, call: Reduced): Tensor {
  return mul(call.input, aligned(div(dy, call.output), call));
}

/** Each element gets the product of those before it and those after it: dividing the whole would fail at a zero. */
export function productGradient(dy: Tensor, call: Reduced): Tensor {
  const [mask, shape] = [reducedMask(call), shapeOf(call.input)];
  const [, reducedFirst] = invokeAll("TopKV2", { input: cast(mask, "int32"), k: rankOf(call.input) });
  const permuted = transpose(call.input, reducedFirst);
  const sizes = [productOf(where(mask, shape, 1)), productOf(where(mask, 1, shape))];
  const x = reshape(permuted, pack(sizes));
  const [before, after] = [false, true].map((reverse) => invoke("Cumprod", { x, axis: 0, exclusive: true, reverse }));
  const others = reshape(mul(before, after), shapeOf(permuted));
  return mul(aligned(dy, call), conjugate(transpose(others, invoke("InvertPermutation", { x: reducedFirst }))));
}
