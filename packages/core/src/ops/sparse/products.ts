// Weighted sums of rows that indices select: sparse matrix products and sparse segments.
import { accumulatorOf, fill, generate, type LazyTensor, Scalar, scatter } from "../../ir/index.ts";
import type { TensorInfo } from "../../table/index.ts";
import {
  FLOAT_TYPES,
  mergeDimensions,
  NUMBER_TYPES,
  type PartialShape,
  REAL_TYPES,
  type Shape,
  withRank,
  withRankAtLeast,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { conjugate, invoke, mul, sum, type Tensor } from "../emit.ts";
import { addressAt, addressCheck, indexCheck } from "../indexing/addressing.ts";
import {
  INDEX_TYPE_OR_INT32,
  INDEX_TYPE_OR_INT64,
  segmentCount,
  shapeValue,
  sizeValue,
  vectorLength,
} from "../movement/arguments.ts";
import { gather, indexVector, sizeBetween, unpack } from "../movement/index-tensors.ts";
import { sparseShape } from "./layout.ts";

function swapIf<Item>(isSwapped: boolean, pair: readonly Item[]): readonly Item[] {
  return isSwapped ? pair.toReversed() : pair;
}

function adjointIf(isAdjoint: boolean, x: Tensor): Tensor {
  return isAdjoint ? invoke("ConjugateTranspose", { x, perm: indexVector([1, 0]) }) : x;
}

export const SparseTensorDenseMatMul = defineOp("SparseTensorDenseMatMul", {
  inputs: { a_indices: "Tindices", a_values: "T", a_shape: "int64", b: "T" },
  outputs: { product: "T" },
  attrs: {
    T: attr.type(NUMBER_TYPES),
    Tindices: INDEX_TYPE_OR_INT64,
    adjoint_a: attr.bool(false),
    adjoint_b: attr.bool(false),
  },
  constants: ["a_shape"],
  shape({ a_indices, a_values, a_shape, b }, { adjoint_a, adjoint_b }) {
    sparseShape(a_indices, a_values, a_shape);
    const [rows, leftDepth] = swapIf(adjoint_a, withRank(shapeValue(a_shape, "a_shape"), 2, "a"));
    const [rightDepth, columns] = swapIf(adjoint_b, withRank(b.shape, 2, "b"));
    mergeDimensions(leftDepth, rightDepth, "the inner dimensions of a and b");
    return [rows, columns];
  },
  lower: ({ a_indices, a_values, b }, { T, adjoint_a, adjoint_b }, shape) =>
    scatter(fill(shape, T, 0), "sum", a_values.shape, [shape[1]], (entry, [column]) => {
      const [row, depth] = swapIf(adjoint_a, addressAt(a_indices, entry));
      const [left, right] = [a_values.at(entry), b.at(swapIf(adjoint_b, [depth, column]))];
      const value = (adjoint_a ? left.conjugate() : left).mul(adjoint_b ? right.conjugate() : right);
      return { at: [row, column], value };
    }),
  check: ({ a_indices, a_shape }) => addressCheck(a_indices, a_shape),
  gradient: (dy, { inputs: { a_indices, a_values, a_shape, b }, attrs: { adjoint_a, adjoint_b } }) => ({
    a_values() {
      const [rows, depths] = swapIf(adjoint_a, unpack(a_indices, 2, 1));
      const products = sum(mul(gather(dy, rows), conjugate(gather(adjointIf(adjoint_b, b), depths))), 1);
      return adjoint_a ? conjugate(products) : products;
    },
    b() {
      const product = invoke("SparseTensorDenseMatMul", { a_indices, a_values, a_shape, b: dy, adjoint_a: !adjoint_a });
      return adjointIf(adjoint_b, product);
    },
  }),
  saves: ["a_indices", "a_values", "a_shape", "b"],
});

type Combiner = "Sum" | "Mean" | "SqrtN";
type Selection<Item> = Readonly<Record<"indices" | "segment_ids", Item>>;

function segmentsShape(rows: TensorInfo, { indices, segment_ids }: Selection<TensorInfo>, count: number): PartialShape {
  const length = vectorLength(indices, "indices");
  mergeDimensions(length, vectorLength(segment_ids, "segment_ids"), "the lengths of indices and segment_ids");
  return withRankAtLeast(rows.shape, 1, "the first input")?.toSpliced(0, 1, count) ?? null;
}

/** Adds row `from[i]` of `source` to row `to[i]` of zeros, in the dtype that sums are kept in. */
function addRows(source: LazyTensor, from: LazyTensor, to: LazyTensor, shape: Shape): LazyTensor {
  return scatter(fill(shape, accumulatorOf(source.dtype), 0), "sum", from.shape, shape.slice(1), (entry, inner) => ({
    at: [to.at(entry), ...inner],
    value: source.at([from.at(entry), ...inner]),
  }));
}

/** Divides each segment's row by its number of members, or by the root of that. */
function weighted(segments: LazyTensor, ids: LazyTensor, combiner: Combiner): LazyTensor {
  if (combiner === "Sum") return segments;
  const one = Scalar.of("int32", 1);
  const sizes = scatter(fill([segments.shape[0]], "int32", 0), "sum", ids.shape, [], (at) => ({
    at: [ids.at(at)],
    value: one,
  }));
  return generate(segments.shape, accumulatorOf(segments.dtype), (at) => {
    const total = segments.at(at);
    const size = sizes.at([at[0]]).max(1).convert(total.type);
    return total.div(combiner === "Mean" ? size : size.sqrt());
  });
}

function segmentOps(combiner: Combiner) {
  const name = `SparseSegment${combiner}`;
  const selection = { indices: "Tidx", segment_ids: "Tsegmentids" } as const;
  const indexAttrs = { Tidx: INDEX_TYPE_OR_INT32, Tsegmentids: INDEX_TYPE_OR_INT32 };
  const attrs = {
    T: attr.type(combiner === "Sum" ? REAL_TYPES : FLOAT_TYPES),
    ...indexAttrs,
    sparse_gradient: attr.bool(false),
  };
  type Inputs<Item> = Selection<Item> & { readonly data: Item };
  const forward = {
    outputs: { output: "T" },
    lower: ({ data, indices, segment_ids }: Inputs<LazyTensor>, _: unknown, shape: Shape) =>
      weighted(addRows(data, indices, segment_ids, shape), segment_ids, combiner).cast(data.dtype),
    gradient: (grad: Tensor, { inputs: { data, indices, segment_ids } }: { inputs: Inputs<Tensor> }) => ({
      data: () => invoke(`${name}Grad`, { grad, indices, segment_ids, output_dim0: sizeBetween(data, 0, 1) }),
    }),
    saves: ["indices", "segment_ids"],
  } as const;
  const sorted = defineOp(name, {
    ...forward,
    inputs: { data: "T", ...selection },
    attrs,
    sizedBy: ["segment_ids"],
    // The ids were checked when the segments were counted.
    check: ({ data, indices }) => indexCheck(indices, data.shape[0]),
    shape: (inputs) => segmentsShape(inputs.data, inputs, segmentCount(inputs.segment_ids)),
  });
  const counted = defineOp(`${name}WithNumSegments`, {
    ...forward,
    inputs: { data: "T", ...selection, num_segments: "Tnumsegments" },
    attrs: { ...attrs, Tnumsegments: INDEX_TYPE_OR_INT32 },
    constants: ["num_segments"],
    check: ({ data, indices, segment_ids }, _, shape) => [
      indexCheck(indices, data.shape[0]),
      indexCheck(segment_ids, shape[0], "segment_ids"),
    ],
    shape: (inputs) => segmentsShape(inputs.data, inputs, sizeValue(inputs.num_segments, "num_segments")),
  });
  const backward = defineOp(`${name}Grad`, {
    inputs: { grad: "T", ...selection, output_dim0: "int32" },
    outputs: { output: "T" },
    attrs: { T: attr.type(FLOAT_TYPES), ...indexAttrs },
    constants: ["output_dim0"],
    shape: (inputs) => segmentsShape(inputs.grad, inputs, sizeValue(inputs.output_dim0, "output_dim0")),
    lower: ({ grad, indices, segment_ids }, { T }, shape) =>
      addRows(weighted(grad, segment_ids, combiner), segment_ids, indices, shape).cast(T),
    check: ({ grad, indices, segment_ids }, _, shape) => [
      indexCheck(indices, shape[0]),
      indexCheck(segment_ids, grad.shape[0], "segment_ids"),
    ],
    gradient: (data, { inputs: { grad, indices, segment_ids } }) => ({
      grad: () => invoke(counted.name, { data, indices, segment_ids, num_segments: sizeBetween(grad, 0, 1) }),
    }),
    saves: ["indices", "segment_ids"],
  });
  return [sorted, counted, backward] as const;
}

export const [SparseSegmentSum, SparseSegmentSumWithNumSegments, SparseSegmentSumGrad] = segmentOps("Sum");
export const [SparseSegmentMean, SparseSegmentMeanWithNumSegments, SparseSegmentMeanGrad] = segmentOps("Mean");
export const [SparseSegmentSqrtN, SparseSegmentSqrtNWithNumSegments, SparseSegmentSqrtNGrad] = segmentOps("SqrtN");
