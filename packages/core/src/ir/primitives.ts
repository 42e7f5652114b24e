// The lowerings' building blocks that are not one formula for each element.
import { DTYPES, type DType, type Shape, storageTypeOf, stridesOf } from "../tensor/index.ts";
import { flatten, linear } from "./affine.ts";
import { identityOf, operation, REDUCER_OPERATORS } from "./builders.ts";
import { coordinatesFor } from "./control.ts";
import {
  axis,
  type Expression,
  integer,
  isFloatType,
  type Reducer,
  scalarTypeOf,
  TRUE,
  variable,
} from "./expression.ts";
import type { ScatterKernel } from "./kernel.ts";
import { type Coordinate, generate, inBounds, LazyTensor, pieceOf, toIndex } from "./lazy-tensor.ts";
import { castTo } from "./narrow-types.ts";
import { Node, underlying } from "./node.ts";
import { Scalar } from "./scalar.ts";

/** Joins tensors of one dtype along `dimension`. Each is computed straight into its place. */
export function concatenate(tensors: readonly LazyTensor[], dimension: number): LazyTensor {
  const [first] = tensors;
  const filled = tensors.filter((tensor) => tensor.shape[dimension] > 0);
  if (filled.length <= 1) return filled[0] ?? first;
  const length = filled.reduce((sum, tensor) => sum + tensor.shape[dimension], 0);
  const shape = first.shape.with(dimension, length);
  const parts = first.parts.map(({ dtype }, part) => {
    let start = 0;
    const pieces = filled.map((tensor) => {
      const offset = integer(start * stridesOf(shape)[dimension]);
      start += tensor.shape[dimension];
      return pieceOf(tensor.parts[part], (coordinates) => linear([flatten(coordinates, shape), offset], [1, 1]));
    });
    return new Node(dtype, shape, { kind: "assemble", pieces });
  });
  return new LazyTensor(first.dtype, parts);
}

/** The dtype that values of `dtype` are accumulated in: itself, or 32 bits if it is narrower. */
export function accumulatorOf(dtype: DType): DType {
  return DTYPES[dtype].bytes > 2 || dtype === "bool" ? dtype : scalarTypeOf(storageTypeOf(dtype));
}

/** An associative function and its neutral value. */
export interface Monoid {
  readonly identity: number;
  combine(earlier: Scalar, later: Scalar): Scalar;
}

/** Fresh coordinates for `shape`, where `dimension` has an axis of its own even if its extent is 1. */
function linesOf(shape: Shape, dimension: number) {
  const { coordinates, axes } = coordinatesFor(shape.with(dimension, 1));
  const along = axis(shape[dimension]);
  const at = (position: Expression) => coordinates.with(dimension, new Scalar(position));
  return { axes, along, at };
}

function positionOf(coordinates: readonly Coordinate[], shape: Shape): Expression {
  return flatten(coordinates.map(toIndex), shape);
}

/** Whether all elements are plainly one value. */
function isUniform(node: Node): boolean {
  const { primitive } = underlying(node);
  if (primitive.kind !== "formula") return node.size === 1;
  const { body } = primitive;
  return (
    body.free.length === 0 || (body.kind === "load" && body.operands[0] === TRUE && isUniform(body.source as Node))
  );
}

/** The inclusive running combination along `dimension`. Complex parts are scanned apart, which suits only sums. */
export function scan(input: LazyTensor, dimension: number, monoid: Reducer | Monoid): LazyTensor {
  if (input.shape[dimension] <= 1) return input;
  // Keras numbers the positions of a causal mask in this way, and a formula need not be stored.
  if (monoid === "sum" && input.dtype === "int32" && isUniform(input.parts[0])) {
    return generate(input.shape, "int32", (at) => input.at(at).mul(at[dimension].add(1)));
  }
  const wide = input.cast(accumulatorOf(input.dtype));
  const parts = wide.parts.map((part) => {
    const { axes, along, at } = linesOf(input.shape, dimension);
    const { expression: value, type } = new LazyTensor(part.dtype, [part]).at(at(along));
    const [earlier, later] = [variable(type), variable(type)];
    const isNamed = typeof monoid === "string";
    const combine = isNamed
      ? operation(REDUCER_OPERATORS[monoid], [earlier, later])
      : monoid.combine(new Scalar(earlier), new Scalar(later)).expression;
    const identity = isNamed ? identityOf(monoid, type) : Scalar.of(type, monoid.identity).expression;
    const index = positionOf(at(along), input.shape);
    return new Node(part.dtype, input.shape, {
      kind: "scan",
      axes,
      along,
      value,
      index,
      combine,
      earlier,
      later,
      identity,
    });
  });
  return new LazyTensor(wide.dtype, parts).cast(input.dtype);
}

export interface Update {
  /** Where the value goes. An update outside the tensor is dropped. */
  readonly at: readonly Coordinate[];
  readonly value: Scalar;
  /** Drops the update where it is false. */
  readonly when?: Scalar;
}

/**
 * `initial` with one update for each point of `extents` and `sliceExtents`. Updates that differ in their slice
 * coordinates must not meet, and with `replace` none may. Complex tensors take only `sum` and `replace`.
 */
export function scatter(
  initial: LazyTensor,
  reducer: ScatterKernel["reducer"],
  extents: Shape,
  sliceExtents: Shape,
  update: (coordinates: Scalar[], sliceCoordinates: Scalar[]) => Update,
): LazyTensor {
  if (initial.size === 0 || extents.includes(0) || sliceExtents.includes(0)) return initial;
  const { shape } = initial;
  const target = reducer === "replace" ? initial : initial.cast(accumulatorOf(initial.dtype));
  const points = coordinatesFor(extents);
  const slice = coordinatesFor(sliceExtents);
  const { at, value, when } = update(points.coordinates, slice.coordinates);
  const guard = inBounds(at, shape).and(when ?? 1).expression;
  const { real, imaginary } = castTo(value, target.dtype);
  const parts = target.parts.map(
    (part, position) =>
      new Node(part.dtype, shape, {
        kind: "scatter",
        initial: pieceOf(part, (coordinates) => flatten(coordinates, shape)),
        axes: points.axes,
        sliceAxes: slice.axes,
        reducer,
        guard,
        index: positionOf(at, shape),
        value: (position === 0 ? real : imaginary).expression,
      }),
  );
  return new LazyTensor(target.dtype, parts).cast(initial.dtype);
}

/** An unsigned integer that sorts as `value` does. NaN is the greatest, and the two zeros are equal. */
export function sortKey(value: Scalar): Scalar {
  const isWide = value.type.endsWith("64");
  const type = isWide ? "uint64" : "uint32";
  const signBit = isWide ? 1n << 63n : 2 ** 31;
  if (value.type === type || value.type === "bool") return value.convert(type);
  const bits = value.bitcast(type);
  if (!isFloatType(value.type)) return bits.xor(signBit);
  const magnitude = bits.and(bits.like(signBit).not());
  const ordered = bits.greater(signBit).select(bits.not(), magnitude.or(signBit));
  return value.isNaN().select(bits.like(0).not(), ordered);
}

/** The int32 positions that stably sort the last dimension of a real tensor; only the first `count` of each row. */
export function argsort(input: LazyTensor, order: "ascending" | "descending", count: number): LazyTensor {
  const last = input.rank - 1;
  const shape = input.shape.with(last, count);
  const { axes, along, at } = linesOf(input.shape, last);
  const rank = axis(count);
  const key = sortKey(input.at(at(along)));
  const { expression: value } = order === "ascending" ? key : key.not();
  const index = positionOf(at(rank), shape);
  return new LazyTensor("int32", [new Node("int32", shape, { kind: "sort", axes, along, rank, value, index })]);
}
