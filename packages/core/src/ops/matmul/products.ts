import { type Coordinate, type LazyTensor, map } from "../../ir/index.ts";
import {
  broadcastShapes,
  type DType,
  INDEX_TYPES,
  INEXACT_TYPES,
  isComplex,
  mergeDimensions,
  mergeShapes,
  NUMBER_TYPES,
  type PartialShape,
  type Shape,
  withRank,
  withRankAtLeast,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { cast, conjugate, invoke, type Tensor, unbroadcast } from "../emit.ts";
import { contract } from "./contract.ts";
import { freshLabels } from "./equation.ts";

function swappedIf<Item>(isSwapped: boolean, first: Item, second: Item): [Item, Item] {
  return isSwapped ? [second, first] : [first, second];
}

/** The shape of the product of the matrices in the last two dimensions. */
function productShape(a: Shape, b: Shape, flipsA: boolean, flipsB: boolean, names: string): Shape {
  const [rows, depthA] = swappedIf(flipsA, a[a.length - 2], a[a.length - 1]);
  const [depthB, columns] = swappedIf(flipsB, b[b.length - 2], b[b.length - 1]);
  mergeDimensions(depthA, depthB, `the inner dimensions of ${names}`);
  return [rows, columns];
}

function multiply(a: LazyTensor, b: LazyTensor, flipsA: boolean, flipsB: boolean, shape: Shape): LazyTensor {
  const depth = a.shape[a.rank - (flipsA ? 2 : 1)];
  return contract(shape, [depth], [a, b], (at, [along]) => {
    const [row, column] = at.slice(-2);
    const batchOf = ({ shape, rank }: LazyTensor): Coordinate[] =>
      shape.slice(0, -2).map((extent, axis) => (extent === 1 ? 0 : at[at.length - rank + axis]));
    return [
      [...batchOf(a), ...swappedIf(flipsA, row, along)],
      [...batchOf(b), ...swappedIf(flipsB, along, column)],
    ];
  });
}

/** A matrix, and whether it enters a product flipped. */
type Factor = readonly [Tensor, boolean];

/** For each operand of a product, the two factors whose product is its gradient. */
function backwardFactors(dy: Tensor, [a, flipsA]: Factor, [b, flipsB]: Factor): Factor[][] {
  const factor = (matrix: Tensor, isFlipped: boolean): Factor => [matrix, isFlipped];
  return [
    swappedIf(flipsA, factor(dy, flipsA), factor(b, flipsA === flipsB)),
    swappedIf(flipsB, factor(a, flipsA === flipsB), factor(dy, flipsB)),
  ];
}

function matrixProduct([[a, transpose_a], [b, transpose_b]]: Factor[]): Tensor {
  return invoke("MatMul", { a, b, transpose_a, transpose_b });
}

export const MatMul = defineOp("MatMul", {
  inputs: { a: "T", b: "T" },
  outputs: { product: "T" },
  attrs: {
    transpose_a: attr.bool(false),
    transpose_b: attr.bool(false),
    T: attr.type(NUMBER_TYPES.filter((dtype) => dtype !== "int8" && dtype !== "int16")),
    grad_a: attr.bool(false),
    grad_b: attr.bool(false),
  },
  shape: ({ a, b }, { transpose_a, transpose_b }) =>
    productShape(withRank(a.shape, 2, "a"), withRank(b.shape, 2, "b"), transpose_a, transpose_b, "a and b"),
  lower: ({ a, b }, { transpose_a, transpose_b, T }, shape) => multiply(a, b, transpose_a, transpose_b, shape).cast(T),
  gradient: (dy, { inputs, attrs }) => {
    const [a, b] = [conjugate(inputs.a), conjugate(inputs.b)];
    const [forA, forB] = backwardFactors(dy, [a, attrs.transpose_a], [b, attrs.transpose_b]);
    return { a: () => matrixProduct(forA), b: () => matrixProduct(forB) };
  },
  saves: ["a", "b"],
});

interface Adjoints {
  readonly adj_x: boolean;
  readonly adj_y: boolean;
}

type Pair<Item> = { readonly x: Item; readonly y: Item };

const BATCH_ATTRS = {
  adj_x: attr.bool(false),
  adj_y: attr.bool(false),
  grad_x: attr.bool(false),
  grad_y: attr.bool(false),
};

function batchShape(joinBatches: (x: Shape, y: Shape, names: string) => PartialShape) {
  return (inputs: Pair<{ shape: PartialShape }>, { adj_x, adj_y }: Adjoints): PartialShape => {
    const [x, y] = [withRankAtLeast(inputs.x.shape, 2, "x"), withRankAtLeast(inputs.y.shape, 2, "y")];
    if (x === null || y === null) return null;
    const batch = joinBatches(x.slice(0, -2), y.slice(0, -2), "the batches of x and y");
    return batch && [...batch, ...productShape(x, y, adj_x, adj_y, "x and y")];
  };
}

function multiplyBatches(
  { x, y }: Pair<LazyTensor>,
  { adj_x, adj_y }: Adjoints,
  shape: Shape,
  dtype: DType,
): LazyTensor {
  const prepare = (matrix: LazyTensor, isAdjoint: boolean) =>
    isAdjoint && isComplex(dtype) ? map(dtype, [matrix], (value) => value.conjugate()) : matrix.cast(dtype);
  return multiply(prepare(x, adj_x), prepare(y, adj_y), adj_x, adj_y, shape).cast(dtype);
}

/** The product of two factors, summed to the shape of `operand`. */
function productShapedLike([[x, adj_x], [y, adj_y]]: Factor[], operand: Tensor): Tensor {
  const rank = x.partialShape?.length ?? 0;
  if (operand.partialShape?.length !== 2 || rank <= 2) {
    return unbroadcast(invoke("BatchMatMulV2", { x, y, adj_x, adj_y }), operand);
  }
  // One matrix served the whole batch, so the batch joins the contraction and no product is stored for each item.
  const batch = freshLabels(rank - 2, "mkn");
  const equation = `${batch}${adj_x ? "km" : "mk"},${batch}${adj_y ? "nk" : "kn"}->mn`;
  return invoke("Einsum", { inputs: [adj_x ? conjugate(x) : x, adj_y ? conjugate(y) : y], equation });
}

function batchGradient(dy: Tensor, { inputs: { x, y }, attrs }: { inputs: Pair<Tensor>; attrs: Adjoints }) {
  const [forX, forY] = backwardFactors(dy, [cast(x, dy.dtype), attrs.adj_x], [cast(y, dy.dtype), attrs.adj_y]);
  return { x: () => cast(productShapedLike(forX, x), x.dtype), y: () => cast(productShapedLike(forY, y), y.dtype) };
}

function batchProduct(name: string, types: readonly DType[], shape: ReturnType<typeof batchShape>) {
  return defineOp(name, {
    inputs: { x: "T", y: "T" },
    outputs: { output: "T" },
    attrs: { T: attr.type(types), ...BATCH_ATTRS },
    shape,
    lower: (inputs, attrs, shape) => multiplyBatches(inputs, attrs, shape, attrs.T),
    gradient: batchGradient,
    saves: ["x", "y"],
  });
}

const WIDE_TYPES = [...INEXACT_TYPES, ...INDEX_TYPES];
const MIXED_TYPES: readonly DType[] = [...WIDE_TYPES, "int16", "int8", "uint8"];

export const BatchMatMul = batchProduct("BatchMatMul", WIDE_TYPES, batchShape(mergeShapes));
export const BatchMatMulV2 = batchProduct(
  "BatchMatMulV2",
  NUMBER_TYPES.filter((dtype) => dtype !== "int8"),
  batchShape(broadcastShapes),
);

export const BatchMatMulV3 = defineOp("BatchMatMulV3", {
  inputs: { x: "Ta", y: "Tb" },
  outputs: { output: "Tout" },
  attrs: {
    Ta: attr.type(MIXED_TYPES),
    Tb: attr.type(MIXED_TYPES),
    Tout: attr.type([...WIDE_TYPES, "int16"]),
    ...BATCH_ATTRS,
  },
  shape: batchShape(broadcastShapes),
  lower: (inputs, attrs, shape) => multiplyBatches(inputs, attrs, shape, attrs.Tout),
  gradient: batchGradient,
  saves: ["x", "y"],
});
