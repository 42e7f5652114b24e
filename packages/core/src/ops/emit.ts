// The vocabulary of gradients. Ops are called by name, so that no family imports another.
import { invoke, invokeAll, type Operand, type Tensor, tensor } from "../runtime/index.ts";
import { type DType, indices, isComplex, isKnown, type PartialShape, sameShape, sizeOf } from "../tensor/index.ts";

export { invoke, invokeAll, type Operand, type Tensor };

export const add = (x: Operand, y: Operand): Tensor => invoke("AddV2", { x, y });
export const sub = (x: Operand, y: Operand): Tensor => invoke("Sub", { x, y });
export const mul = (x: Operand, y: Operand): Tensor => invoke("Mul", { x, y });
export const div = (x: Operand, y: Operand): Tensor => invoke("RealDiv", { x, y });
export const neg = (x: Operand): Tensor => invoke("Neg", { x });
/** Any op whose one input is named `x`. */
export const apply = (name: string, x: Operand): Tensor => invoke(name, { x });
export const square = (x: Operand): Tensor => invoke("Square", { x });
export const zerosLike = (x: Operand): Tensor => invoke("ZerosLike", { x });
export const onesLike = (x: Operand): Tensor => invoke("OnesLike", { x });
export const where = (condition: Operand, t: Operand, e: Operand): Tensor => invoke("SelectV2", { condition, t, e });
export const reshape = (x: Operand, shape: Operand): Tensor => invoke("Reshape", { tensor: x, shape });
export const broadcastTo = (input: Operand, shape: Operand): Tensor => invoke("BroadcastTo", { input, shape });
export const transpose = (x: Operand, perm: Operand): Tensor => invoke("Transpose", { x, perm });
export const concat = (values: Operand[], axis: Operand): Tensor => invoke("ConcatV2", { values, axis });
export const range = (start: Operand, limit: Operand): Tensor => invoke("Range", { start, limit, delta: 1 });

export function sum(input: Operand, axis: Operand, keepDims = false): Tensor {
  return invoke("Sum", { input, axis, keep_dims: keepDims });
}

export function cast(x: Tensor, dtype: DType): Tensor {
  return x.dtype === dtype ? x : invoke("Cast", { x, DstT: dtype });
}

export function conjugate(input: Tensor): Tensor {
  return isComplex(input.dtype) ? invoke("Conj", { input }) : input;
}

function knownShape({ partialShape }: { partialShape: PartialShape }): readonly number[] | undefined {
  return partialShape !== null && isKnown(partialShape) ? partialShape : undefined;
}

// These read only the shape, so they work on a tensor that the tape did not save. Each gives a constant if it can.

export function shapeOf(x: Tensor, dtype: DType = "int32"): Tensor {
  const shape = knownShape(x);
  return shape ? tensor(shape, [shape.length], dtype) : invoke("Shape", { input: x, out_type: dtype });
}

export function rankOf(x: Tensor): Tensor {
  return x.partialShape ? tensor(x.partialShape.length, [], "int32") : invoke("Rank", { input: x });
}

export function elementCountOf(x: Tensor): Tensor {
  const shape = knownShape(x);
  return shape ? tensor(sizeOf(shape), [], "int32") : invoke("Size", { input: x });
}

/** Every axis of `x`. */
export function allAxesOf(x: Tensor): Tensor {
  const rank = x.partialShape?.length;
  return rank === undefined ? range(0, rankOf(x)) : tensor(indices(rank), [rank], "int32");
}

/** Zeros with the shape and dtype of `x`. */
export function zerosShapedLike(x: Tensor): Tensor {
  if (x.dtype === "variant") return zerosLike(x);
  return invoke("Fill", { dims: shapeOf(x), value: tensor(x.dtype === "string" ? "" : 0, [], x.dtype) });
}

/** The sum of two gradients, which may be lists. */
export function accumulate(x: Tensor, y: Tensor): Tensor {
  return x.dtype === "variant" ? invoke("AddN", { inputs: [x, y] }) : add(x, y);
}

export function reshapeLike(x: Tensor, model: Tensor): Tensor {
  const [from, to] = [knownShape(x), knownShape(model)];
  return from && to && sameShape(from, to) ? x : reshape(x, shapeOf(model));
}

/** Sums away the dimensions along which `input` was broadcast to the shape of `gradient`. */
export function unbroadcast(gradient: Tensor, input: Tensor): Tensor {
  const [from, to] = [knownShape(gradient), knownShape(input)];
  if (from === undefined || to === undefined) {
    const [, axes] = invokeAll("BroadcastGradientArgs", { s0: shapeOf(gradient), s1: shapeOf(input) });
    return reshapeLike(sum(gradient, axes), input);
  }
  const axes = indices(from.length).filter((axis) => (to[axis - from.length + to.length] ?? 1) !== from[axis]);
  return reshapeLike(axes.length === 0 ? gradient : sum(gradient, tensor(axes, [axes.length], "int32")), input);
}
