// The primitives. An op's lowering builds a graph of these, with every shape known, and the compiler fuses it.
import { type HostData, type Shape, type StorageType, sizeOf } from "../tensor/index.ts";
import { type Axis, type Expression, nextId, type Source, type Variable } from "./expression.ts";
import type { ScatterKernel } from "./kernel.ts";

/** An element is `body` at its coordinates. An entry of `coordinates` is an axis, or 0 for a dimension of 1. */
export interface Formula {
  readonly kind: "formula";
  readonly coordinates: readonly Expression[];
  readonly body: Expression;
  /** Never recomputed: every reader sees the same bits. */
  readonly isStored?: boolean;
  /** One of several that differ only in which rows of a larger formula they are. */
  readonly isBlock?: boolean;
  /** Makes a range of one dimension by itself, for a tensor whose body would need the whole of what it reads. */
  readonly cut?: (dimension: number, start: number, length: number) => Node;
}

/** Writes the element of `formula` at each coordinate to the flat position `index`. */
export interface Piece {
  readonly formula: Node<Formula>;
  readonly index: Expression;
}

export type Primitive =
  | Formula
  /** Comes from outside the graph. */
  | { readonly kind: "input" }
  /** A table made by the lowering. */
  | { readonly kind: "literal"; readonly data: HostData }
  /** The elements of `source`, which is no reshape itself, under another shape. */
  | { readonly kind: "reshape"; readonly source: Node }
  /** Pieces that together write each element once. */
  | { readonly kind: "assemble"; readonly pieces: readonly Piece[] }
  | ScanPrimitive
  | ScatterPrimitive
  | SortPrimitive;

/** The three below are their kernels before fusion: `value` reads nodes, and `index` is a flat position in the result. */
interface Traversal {
  readonly axes: readonly Axis[];
  readonly value: Expression;
  readonly index: Expression;
}

export interface ScanPrimitive extends Traversal {
  readonly kind: "scan";
  readonly along: Axis;
  readonly combine: Expression;
  readonly earlier: Variable;
  readonly later: Variable;
  readonly identity: Expression;
}

export interface ScatterPrimitive extends Traversal {
  readonly kind: "scatter";
  readonly initial: Piece;
  readonly sliceAxes: readonly Axis[];
  readonly reducer: ScatterKernel["reducer"];
  readonly guard: Expression;
}

export interface SortPrimitive extends Traversal {
  readonly kind: "sort";
  readonly along: Axis;
  readonly rank: Axis;
}

/** The op that is being lowered, if any. */
export const lowering = { op: "" };

/** A real tensor in the graph. As lowered, its id is greater than that of every node that it reads. */
export class Node<Kind extends Primitive = Primitive> implements Source {
  readonly id = nextId();
  /** What a failure of its kernel is blamed on. Empty for a node that the compiler adds. */
  readonly op = lowering.op;
  readonly users: Expression[] = [];
  readonly dtype: StorageType;
  readonly shape: Shape;
  readonly size: number;
  /** The compiler may replace it by another with the same elements. */
  primitive: Kind;

  constructor(dtype: StorageType, shape: Shape, primitive: Kind) {
    this.dtype = dtype;
    this.shape = shape;
    this.size = sizeOf(shape);
    this.primitive = primitive;
  }
}

/** The node that holds `node`'s elements. */
export function underlying(node: Node): Node {
  return node.primitive.kind === "reshape" ? node.primitive.source : node;
}
