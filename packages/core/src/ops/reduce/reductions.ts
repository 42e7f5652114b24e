import { accumulatorOf, generate, type LazyTensor, loop, map, type Reducer, Scalar } from "../../ir/index.ts";
import type { TensorInfo } from "../../table/index.ts";
import {
  type DType,
  ensure,
  formatShape,
  INDEX_TYPES,
  indices,
  isComplex,
  isFloat,
  isInteger,
  MAX_ELEMENTS,
  NUMBER_TYPES,
  normalizeAxis,
  type PartialShape,
  REAL_TYPES,
  sizeOf,
  storageTypeOf,
  UNKNOWN,
  unknownShape,
  withRank,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import type { Tensor } from "../emit.ts";
import { neutralOf, reduceAxes, reducedShape } from "./along-axes.ts";
import {
  extremeGradient,
  meanGradient,
  normGradient,
  productGradient,
  type Reduced,
  sumGradient,
} from "./gradients.ts";

function sortedAxes(axis: readonly number[], rank: number): number[] {
  const axes = Array.from(axis, (value) => normalizeAxis(value, rank)).sort((a, b) => a - b);
  ensure(new Set(axes).size === axes.length, () => `axis is [${axis}], but must not name a dimension twice`);
  return axes;
}

function reductionShape(
  { input, axis }: { input: TensorInfo; axis: TensorInfo },
  { keep_dims }: { keep_dims: boolean },
): PartialShape {
  if (input.shape === null) return null;
  if (axis.values === undefined) return keep_dims ? input.shape.map((size) => (size === 1 ? 1 : UNKNOWN)) : null;
  return reducedShape(input.shape, sortedAxes(axis.values, input.shape.length), keep_dims);
}

type Lowering = (input: LazyTensor, axes: readonly number[], keepsRank: boolean) => LazyTensor;

function reduction(
  name: string,
  types: readonly DType[],
  lower: Lowering,
  gradient: (dy: Tensor, call: Reduced) => Tensor,
  saves: readonly ("input" | "output")[] = [],
) {
  return defineOp(name, {
    inputs: { input: "T", axis: "Tidx" },
    outputs: { output: "T" },
    attrs: { keep_dims: attr.bool(false), T: attr.type(types), Tidx: attr.type(INDEX_TYPES, "int32") },
    constants: ["axis"],
    shape: reductionShape,
    lower: ({ input, axis }, { keep_dims, T }) => lower(input, sortedAxes(axis, input.rank), keep_dims).cast(T),
    gradient: (dy, { inputs: { input, axis }, output, attrs }) => ({
      input: () => gradient(dy, { input, axis, output, keepsRank: attrs.keep_dims }),
    }),
    saves: ["axis", ...saves],
  });
}

function by(reducer: Reducer): Lowering {
  return (input, axes, keepsRank) => reduceAxes(reducer, input, axes, keepsRank);
}

const mean: Lowering = (input, axes, keepsRank) => {
  const count = sizeOf(axes.map((axis) => input.shape[axis]));
  if (!isInteger(input.dtype)) {
    const total = reduceAxes("sum", input, axes, keepsRank);
    return map(total.dtype, [total], (value) => value.div(count));
  }
  // TensorFlow sums integers in 64 bits, so that their mean does not overflow.
  const total = reduceAxes("sum", input.cast(input.dtype.startsWith("u") ? "uint64" : "int64"), axes, keepsRank);
  return map(total.dtype, [total], (value) => value.div(Math.max(count, 1)));
};

const product: Lowering = (input, axes, keepsRank) => {
  if (!isComplex(input.dtype)) return reduceAxes("product", input, axes, keepsRank);
  const shape = reducedShape(input.shape, axes, keepsRank);
  const count = sizeOf(axes.map((axis) => input.shape[axis]));
  const rows = input.transpose([...reducedShape(indices(input.rank), axes, false), ...axes]).reshape([...shape, count]);
  return generate(shape, input.dtype, (at) => {
    return loop(count, [Scalar.of(input.dtype, 1)], ([soFar], step) => [soFar.mul(rows.at([...at, step]))])[0];
  });
};

const norm: Lowering = (input, axes, keepsRank) => {
  const squares = map(storageTypeOf(accumulatorOf(input.dtype)), [input], (x) => x.mul(x.conjugate()).real);
  const total = reduceAxes("sum", squares, axes, keepsRank);
  return map(input.dtype, [total], (value) => (isFloat(total.dtype) ? value : value.convert("float64")).sqrt());
};

export const Sum = reduction("Sum", NUMBER_TYPES, by("sum"), sumGradient);
export const Mean = reduction("Mean", NUMBER_TYPES, mean, meanGradient);
export const Prod = reduction("Prod", NUMBER_TYPES, product, productGradient, ["input"]);
export const Max = reduction("Max", REAL_TYPES, by("max"), extremeGradient, ["input", "output"]);
export const Min = reduction("Min", REAL_TYPES, by("min"), extremeGradient, ["input", "output"]);
export const EuclideanNorm = reduction("EuclideanNorm", NUMBER_TYPES, norm, normGradient, ["input", "output"]);

function logicalReduction(name: string, reducer: Reducer) {
  return defineOp(name, {
    inputs: { input: "bool", axis: "Tidx" },
    outputs: { output: "bool" },
    attrs: { keep_dims: attr.bool(false), Tidx: attr.type(INDEX_TYPES, "int32") },
    constants: ["axis"],
    shape: reductionShape,
    lower: ({ input, axis }, { keep_dims }) => reduceAxes(reducer, input, sortedAxes(axis, input.rank), keep_dims),
  });
}

export const All = logicalReduction("All", "min");
export const Any = logicalReduction("Any", "max");

function positionOfExtreme(
  name: string,
  reducer: "max" | "min",
  axisTypes: readonly DType[],
  outputTypes: readonly DType[],
) {
  return defineOp(name, {
    inputs: { input: "T", dimension: "Tidx" },
    outputs: { output: "output_type" },
    attrs: {
      T: attr.type([...REAL_TYPES, "bool"]),
      Tidx: attr.type(axisTypes, "int32"),
      output_type: attr.type(outputTypes, "int64"),
    },
    constants: ["dimension"],
    shape: ({ input: { shape }, dimension }) => {
      withRank(dimension.shape, 0, "dimension");
      if (shape === null) return null;
      const axis = normalizeAxis(dimension.values?.[0] ?? 0, shape.length, "dimension");
      if (dimension.values === undefined) return unknownShape(shape.length - 1);
      ensure(shape[axis] !== 0, () => `input has shape ${formatShape(shape)}, but dimension ${axis} must not be empty`);
      return shape.toSpliced(axis, 1);
    },
    lower: ({ input, dimension }, { T, output_type }) => {
      const axis = normalizeAxis(dimension[0], input.rank);
      // As in TensorFlow, a NaN never wins, and a tie goes to the first.
      const exact = input.stored();
      const keyAt = (at: Scalar[]) =>
        isFloat(T) ? exact.at(at).isNaN().select(neutralOf(reducer, T), exact.at(at)) : exact.at(at);
      const best = reduceAxes(reducer, generate(input.shape, accumulatorOf(T), keyAt), [axis], true);
      const positions = generate(input.shape, "int32", (at) =>
        keyAt(at).equal(best.broadcastAt(at)).select(at[axis], MAX_ELEMENTS),
      );
      return reduceAxes("min", positions, [axis]).cast(output_type);
    },
    gradient: null,
  });
}

export const ArgMax = positionOfExtreme(
  "ArgMax",
  "max",
  ["int16", ...INDEX_TYPES],
  ["int16", "uint16", ...INDEX_TYPES],
);
export const ArgMin = positionOfExtreme("ArgMin", "min", INDEX_TYPES, INDEX_TYPES);
