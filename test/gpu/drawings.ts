// A kernel for each GPU schedule and each of its edges.
import { castTo, Scalar, type ScanKernel } from "@eagerflow/core/ir";
import {
  convolution,
  copy,
  type Drawing,
  depthwise,
  matMul,
  permute,
  reduceAxes,
  rows,
  scan,
  scatter,
  sort,
} from "../ir/kernels.ts";

const PACKED = ["bool", "int8", "uint8", "int16", "uint16", "float16", "bfloat16"] as const;

/** Sums and products of float16 values that need rounding, with ties, subnormals and overflow among them. */
function halves(length: number): Drawing {
  return (sketch) => {
    const axes = sketch.axes(length);
    const fill = (step: number) => (position: number) =>
      (((position * step) % 4093) - 2000) * 2 ** ((position % 29) - 24);
    const [a, b] = [37, 101].map((step) => sketch.read(axes, [length], { dtype: "float16", fill: fill(step) }));
    const value = castTo(castTo(castTo(a.mul(b), "float16").add(a), "float16").sub(b), "float16");
    return { kind: "map", axes, rowAxes: [], stores: [sketch.write(value, axes, [length], "float16")] };
  };
}

/** Keeps the latest value that is not zero, so it goes wrong if a schedule swaps two operands. */
function latest(shape: number[]): Drawing {
  return (sketch) => {
    const sums = scan(shape, 1)(sketch) as ScanKernel;
    const [earlier, later, value] = [sums.earlier, sums.later, sums.store.value].map((each) => new Scalar(each));
    const rare = value.equal(3).and(new Scalar(sums.along).and(63).equal(5));
    const store = { ...sums.store, value: rare.select(new Scalar(sums.along).convert("float32"), 0).expression };
    return { ...sums, store, combine: later.equal(0).select(earlier, later).expression };
  };
}

export const drawings: Record<string, Drawing> = {
  "a short map": copy(5),
  "a map in quads": copy(20_000),
  "a map of odd length": copy(1_100_003),
  "a map to an odd offset": copy(20_000, "float32", 3),
  "a map of int64": copy(20_000, "int64"),
  ...Object.fromEntries(PACKED.map((dtype) => [`${dtype} between other elements`, copy(70, dtype, 3)])),
  ...Object.fromEntries(PACKED.map((dtype) => [`${dtype} in whole words`, copy(20_000, dtype)])),
  "float16 arithmetic": halves(20_000),
  "float16 arithmetic of odd length": halves(333),
  "a sum of float16 past 2,048": reduceAxes([3, 40_000], [1], "sum", "float16"),
  "a transposition": permute([132, 200], [1, 0]),
  "a transposition of odd sizes": permute([3, 67, 131], [0, 2, 1]),
  "a permutation with odd rows": permute([61, 70, 63], [1, 0, 2]),
  "sums of short rows": reduceAxes([3000, 9], [1]),
  "sums of rows": reduceAxes([70, 1000], [1]),
  "maxima of odd rows": reduceAxes([33, 777], [1], "max"),
  "sums of columns": reduceAxes([500, 100], [0]),
  "sums of long columns": reduceAxes([30_001, 7], [0]),
  "sums about the middle axis": reduceAxes([50, 6, 70], [0, 2]),
  "a sum of everything": reduceAxes([300_007], [0]),
  "minima of int64": reduceAxes([5, 300], [1], "min", "int64"),
  "short rows": rows(7, 10),
  "rows that fit in registers": rows(37, 1000),
  "odd rows": rows(37, 501),
  "rows that several workgroups share": rows(2, 140_001),
  "long rows": rows(2, 20_000),
  ...Object.fromEntries(
    ["nn", "nt", "tn", "tt"].map((layout) => [`a product, ${layout}`, matMul(2, 68, 40, 36, layout)]),
  ),
  "a product one past its tiles": matMul(1, 129, 33, 65),
  "a product one short of its tiles": matMul(3, 63, 31, 127, "tt"),
  "a product in the largest tiles": matMul(8, 250, 140, 252),
  "the same, transposed": matMul(8, 250, 141, 252, "nt"),
  "a product with a split depth": matMul(1, 20, 4099, 24, "tn"),
  "a product of a few rows": matMul(1, 5, 300, 260),
  "a product of a few rows, transposed": matMul(2, 3, 300, 77, "nt"),
  "a product of a few columns": matMul(1, 260, 301, 4),
  "a deep product of a few rows": matMul(1, 7, 20_000, 12),
  "a vector by a matrix": matMul(1, 1, 700, 260),
  "a matrix by a vector": matMul(1, 260, 700, 1),
  "many small products": matMul(700, 2, 2, 2),
  "a convolution": convolution([2, 9, 11, 8], 20),
  "a convolution of three channels": convolution([1, 17, 19, 3], 9),
  "a filter's gradient": convolution([3, 30, 31, 4], 12, "filter"),
  "a depthwise convolution": depthwise([2, 9, 11, 96]),
  "a large depthwise convolution": depthwise([1, 127, 131, 64]),
  "a scan of columns": scan([40, 30], 0),
  "a scan of columns in three levels": scan([10_001, 2], 0),
  "a scan of rows": scan([5, 300], 1),
  "a scan of rows in several steps": scan([2, 10_001], 1),
  "a scan of int64 rows": scan([3, 2052], 1, "int64"),
  "a scan of rows that several workgroups share": scan([2, 50_004], 1),
  "a scan whose order matters": latest([2, 40_001]),
  "a scan of long int64 columns": scan([700, 3], 0, "int64"),
  ...Object.fromEntries(
    (["float32", "int32", "int64"] as const).flatMap((dtype) =>
      (["sum", "product", "max"] as const).map((reducer) => [
        `a scatter of ${dtype} by ${reducer}`,
        scatter(300, 3, reducer, dtype),
      ]),
    ),
  ),
  "a scatter of a few": scatter(9, 5, "sum", "float32"),
  "a scatter of bytes": scatter(9, 3, "replace", "int8"),
  "a short sort": sort(3, 100, 100),
  "a long sort": sort(2, 5003, 5003),
  "a top-k of int64": sort(3, 1100, 7, "int64"),
};
