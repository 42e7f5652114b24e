// What an op's lowering is written in: tensors defined by a formula for each element.
import {
  broadcastShapes,
  type DType,
  type HostTensor,
  isComplex,
  type Shape,
  sameShape,
  sizeOf,
  storageTypeOf,
} from "../tensor/index.ts";
import { flatten, linear } from "./affine.ts";
import { and, load, within } from "./builders.ts";
import { coordinatesFor } from "./control.ts";
import { type Expression, FALSE, integer, type ScalarValue, TRUE } from "./expression.ts";
import { castTo } from "./narrow-types.ts";
import { type Formula, Node, type Piece, underlying } from "./node.ts";
import { Scalar } from "./scalar.ts";

/** An integer of any type. */
export type Coordinate = Scalar | number;

export function toIndex(coordinate: Coordinate): Expression {
  return typeof coordinate === "number" ? integer(coordinate) : coordinate.toIndex().expression;
}

/** Whether `coordinates` are inside `shape`. Bounds that are certain cost nothing. */
export function inBounds(coordinates: readonly Coordinate[], shape: Shape): Scalar {
  if (coordinates.length !== shape.length) throw new TypeError(`${coordinates.length} coordinates for [${shape}]`);
  if (shape.includes(0)) return new Scalar(FALSE);
  return new Scalar(coordinates.map((coordinate, at) => within(toIndex(coordinate), shape[at])).reduce(and, TRUE));
}

export class LazyTensor {
  readonly dtype: DType;
  /** One node, or the real and imaginary parts. */
  readonly parts: readonly Node[];

  constructor(dtype: DType, parts: readonly Node[]) {
    this.dtype = dtype;
    this.parts = parts;
  }

  /** The tensor whose stored form, with complex parts interleaved, is `node`. */
  static fromStorage(dtype: DType, shape: Shape, node: Node): LazyTensor {
    const stored = new LazyTensor(node.dtype, [node]);
    if (!isComplex(dtype)) return stored.reshape(shape);
    const pairs = stored.reshape([...shape, 2]);
    return generate(shape, dtype, (at) => Scalar.complex(pairs.at([...at, 0]), pairs.at([...at, 1])));
  }

  get shape(): Shape {
    return this.parts[0].shape;
  }

  get rank(): number {
    return this.shape.length;
  }

  get size(): number {
    return this.parts[0].size;
  }

  /** The element at `coordinates`. Outside the tensor, or where `condition` is false, it is zero. */
  at(coordinates: readonly Coordinate[], condition?: Scalar): Scalar {
    const guard = and(inBounds(coordinates, this.shape).expression, condition?.expression ?? TRUE);
    const indices = coordinates.map(toIndex);
    const [real, imaginary] = this.parts.map((part) => load(part, guard, indices));
    return new Scalar(real, imaginary);
  }

  /** The element that broadcasting pairs with `coordinates` of a larger tensor. */
  broadcastAt(coordinates: readonly Coordinate[]): Scalar {
    const skipped = coordinates.length - this.rank;
    return this.at(this.shape.map((extent, dimension) => (extent === 1 ? 0 : coordinates[skipped + dimension])));
  }

  /** The element of a tensor that has only one. */
  get scalar(): Scalar {
    return this.at(this.shape.map(() => 0));
  }

  reshape(shape: Shape): LazyTensor {
    if (sameShape(shape, this.shape)) return this;
    if (sizeOf(shape) !== this.size) throw new TypeError(`Cannot reshape [${this.shape}] to [${shape}]`);
    const parts = this.parts.map((part) => {
      const source = underlying(part);
      return sameShape(shape, source.shape) ? source : new Node(part.dtype, shape, { kind: "reshape", source });
    });
    return new LazyTensor(this.dtype, parts);
  }

  /** Dimension `d` of the result is dimension `permutation[d]` of this tensor. */
  transpose(permutation: readonly number[]): LazyTensor {
    if (permutation.every((from, to) => from === to)) return this;
    const shape = permutation.map((from) => this.shape[from]);
    return generate(shape, this.dtype, (at) => this.at(at.map((_, from) => at[permutation.indexOf(from)])));
  }

  broadcastTo(shape: Shape): LazyTensor {
    return sameShape(shape, this.shape) ? this : generate(shape, this.dtype, (at) => this.broadcastAt(at));
  }

  cast(dtype: DType): LazyTensor {
    return dtype === this.dtype ? this : generate(this.shape, dtype, (at) => this.at(at));
  }

  /** The same tensor, computed only once: for a value that is compared with a selection from itself. */
  stored(): LazyTensor {
    const parts = this.parts.map((part) => {
      const source = underlying(part);
      if (source.primitive.kind !== "formula") return part;
      return new Node(part.dtype, part.shape, { ...copyOf(part).primitive, isStored: true });
    });
    return new LazyTensor(this.dtype, parts);
  }

  /** One node in the stored form: the inverse of `fromStorage`. */
  toStorage(): Node {
    if (this.parts.length === 1) return this.parts[0];
    const pieces = this.parts.map((part, offset) =>
      pieceOf(part, (coordinates) => linear([flatten(coordinates, this.shape), integer(offset)], [2, 1])),
    );
    return new Node(this.parts[0].dtype, [...this.shape, 2], { kind: "assemble", pieces });
  }
}

/** The tensor whose element at each coordinate is `element`, cast to `dtype`. */
export function generate(shape: Shape, dtype: DType, element: (coordinates: Scalar[]) => Scalar): LazyTensor {
  const { coordinates } = coordinatesFor(shape);
  const value = castTo(element(coordinates), dtype);
  const expressions = coordinates.map(({ expression }) => expression);
  const bodies = value.isComplex ? [value.expression, value.imaginary.expression] : [value.expression];
  return new LazyTensor(
    dtype,
    bodies.map((body) => new Node(storageTypeOf(dtype), shape, { kind: "formula", coordinates: expressions, body })),
  );
}

/** Applies `element` across `operands`, with broadcasting. */
export function map(
  dtype: DType,
  operands: readonly LazyTensor[],
  element: (...values: Scalar[]) => Scalar,
): LazyTensor {
  const shape = operands.reduce<Shape>((soFar, operand) => broadcastShapes(soFar, operand.shape), []);
  return generate(shape, dtype, (at) => element(...operands.map((operand) => operand.broadcastAt(at))));
}

export function fill(shape: Shape, dtype: DType, value: ScalarValue): LazyTensor {
  return generate(shape, dtype, () => Scalar.of(dtype, value));
}

/** A small table that depends only on shapes and attrs. It is copied to the device each time that the op runs. */
export function literal({ dtype, shape, data }: HostTensor): LazyTensor {
  return LazyTensor.fromStorage(dtype, shape, new Node(storageTypeOf(dtype), [data.length], { kind: "literal", data }));
}

/** A formula that only reads `node`. */
export function copyOf(node: Node): Node<Formula> {
  const coordinates = coordinatesFor(node.shape).coordinates.map(({ expression }) => expression);
  return new Node(node.dtype, node.shape, { kind: "formula", coordinates, body: load(node, TRUE, coordinates) });
}

export function pieceOf(node: Node, position: (coordinates: readonly Expression[]) => Expression): Piece {
  const formula = copyOf(node);
  return { formula, index: position(formula.primitive.coordinates) };
}
