// Diagonals and bands of matrices. Diagonal `d` holds the elements whose column is their row plus `d`.
import { generate, inBounds, type LazyTensor, Scalar } from "../../ir/index.ts";
import type { TensorInfo } from "../../table/index.ts";
import {
  ensure,
  formatShape,
  INDEX_TYPES,
  INEXACT_TYPES,
  mergeDimensions,
  mergeShapes,
  type PartialShape,
  type Shape,
  UNKNOWN,
  withRankAtLeast,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { invoke, type Operand, type Tensor, zerosShapedLike } from "../emit.ts";
import { ANY_TYPE, INDEX_TYPE_OR_INT64, joinShapes, listLength, scalarValue } from "../movement/arguments.ts";

const BAND_ATTRS = {
  T: ANY_TYPE,
  align: attr.choice(["LEFT_RIGHT", "RIGHT_LEFT", "LEFT_LEFT", "RIGHT_RIGHT"], "RIGHT_LEFT"),
};
const DIAG_ATTRS = { T: attr.type([...INEXACT_TYPES, ...INDEX_TYPES]) };

/** The lowest and highest diagonals. Packed, they are rows from the highest down; a single one has no such axis. */
type Band = readonly [low: number, high: number];
const MAIN_DIAGONAL: Band = [0, 0];

function bandOf(k: readonly number[]): Band {
  const [low, high = low] = k;
  ensure(k.length <= 2 && low <= high, () => `k is [${k}], but must be one diagonal, or the lowest and the highest`);
  return [low, high];
}

function knownBand(k: TensorInfo): Band | undefined {
  listLength(k, "k");
  return k.values && bandOf(k.values);
}

function longestLength([rows, columns]: Shape, [low, high]: Band): number {
  return Math.min(rows + Math.min(high, 0), columns - Math.max(low, 0));
}

function packedShape(matrices: PartialShape, band: Band | undefined): PartialShape {
  const shape = withRankAtLeast(matrices, 2, "input");
  if (shape === null || band === undefined) return null;
  const matrix = shape.slice(-2);
  const isSized = !matrix.includes(UNKNOWN);
  ensure(
    !isSized || band.every((diagonal) => diagonal === 0 || (diagonal > -matrix[0] && diagonal < matrix[1])),
    () => `k is [${band}], but must be in (${-matrix[0]}, ${matrix[1]})`,
  );
  const count = band[1] - band[0] + 1;
  return [...shape.slice(0, -2), ...(count > 1 ? [count] : []), isSized ? longestLength(matrix, band) : UNKNOWN];
}

/** The padding ahead of `diagonal` in its packed row. `align` names the superdiagonals' side, then the subdiagonals'. */
function indentOf(diagonal: Scalar, matrix: Shape, band: Band, align: string): Scalar {
  const none = diagonal.like(0);
  if (band[0] === band[1]) return none;
  const length = diagonal.min(0).add(matrix[0]).min(diagonal.max(0).neg().add(matrix[1]));
  const slack = length.neg().add(longestLength(matrix, band));
  const [above, below] = align.split("_").map((side) => (side === "RIGHT" ? slack : none));
  return diagonal.greater(0).select(above, below);
}

function packBand(input: LazyTensor, band: Band, align: string, padding: Scalar, shape: Shape): LazyTensor {
  const [low, high] = band;
  const batch = input.rank - 2;
  const matrix = input.shape.slice(batch);
  return generate(shape, input.dtype, (at) => {
    const diagonal = low === high ? Scalar.of("int32", high) : at[batch].neg().add(high);
    const step = at[at.length - 1].sub(indentOf(diagonal, matrix, band, align));
    const cell = [step.sub(diagonal.min(0)), step.add(diagonal.max(0))];
    return inBounds(cell, matrix).select(input.at([...at.slice(0, batch), ...cell]), padding);
  });
}

function unpackBand(packed: LazyTensor, band: Band, align: string, shape: Shape, outside: (at: Scalar[]) => Scalar) {
  const [low, high] = band;
  return generate(shape, packed.dtype, (at) => {
    const [row, column] = at.slice(-2);
    const diagonal = column.sub(row);
    const layer = diagonal.neg().add(high);
    const indent = indentOf(diagonal, shape.slice(-2), band, align);
    const cell = low === high ? [row.add(Math.min(high, 0))] : [layer, row.min(column).add(indent)];
    return layer.within(high - low + 1).select(packed.at([...at.slice(0, -2), ...cell]), outside(at));
  });
}

function bandPart(input: Tensor, k: Operand, align: string): Tensor {
  return invoke("MatrixDiagPartV3", { input, k, padding_value: 0, align });
}

function bandInZeros(model: Tensor, diagonal: Tensor, k: Operand, align?: string): Tensor {
  return invoke("MatrixSetDiagV3", { input: zerosShapedLike(model), diagonal, k, align });
}

export const MatrixDiagPartV3 = defineOp("MatrixDiagPartV3", {
  inputs: { input: "T", k: "int32", padding_value: "T" },
  outputs: { diagonal: "T" },
  attrs: BAND_ATTRS,
  constants: ["k"],
  shape({ input, k, padding_value }) {
    scalarValue(padding_value, "padding_value");
    return packedShape(input.shape, knownBand(k));
  },
  lower: ({ input, k, padding_value }, { align }, shape) =>
    packBand(input, bandOf(k), align, padding_value.scalar, shape),
  gradient: (dy, { inputs: { input, k }, attrs }) => ({ input: () => bandInZeros(input, dy, k, attrs.align) }),
  saves: ["k"],
});

export const MatrixSetDiagV3 = defineOp("MatrixSetDiagV3", {
  inputs: { input: "T", diagonal: "T", k: "int32" },
  outputs: { output: "T" },
  attrs: BAND_ATTRS,
  constants: ["k"],
  shape({ input, diagonal, k }) {
    mergeShapes(diagonal.shape, packedShape(input.shape, knownBand(k)), "diagonal and the band of input");
    return input.shape;
  },
  lower: ({ input, diagonal, k }, { align }, shape) =>
    unpackBand(diagonal, bandOf(k), align, shape, (at) => input.at(at)),
  gradient: (dy, { inputs: { diagonal, k }, attrs: { align } }) => ({
    input: () => invoke("MatrixSetDiagV3", { input: dy, diagonal: zerosShapedLike(diagonal), k, align }),
    diagonal: () => bandPart(dy, k, align),
  }),
  saves: ["k"],
});

/** The matrix for a band whose longest diagonal has `length`. A size given as -1 is the least that holds it. */
function matrixFor(length: number, [low, high]: Band, given: Shape): Shape {
  const least = [length - Math.min(high, 0), length + Math.max(low, 0)];
  if (given.every((size) => size === -1)) return given.map(() => Math.max(...least));
  const matrix = given.map((size, axis) => (size === -1 ? least[axis] : size));
  ensure(
    longestLength(matrix, [low, high]) === length,
    () => `num_rows and num_cols are [${given}], but must be at least [${least}], and one of them exactly that`,
  );
  return matrix;
}

export const MatrixDiagV3 = defineOp("MatrixDiagV3", {
  inputs: { diagonal: "T", k: "int32", num_rows: "int32", num_cols: "int32", padding_value: "T" },
  outputs: { output: "T" },
  attrs: BAND_ATTRS,
  constants: ["k", "num_rows", "num_cols"],
  shape({ diagonal, k, num_rows, num_cols, padding_value }) {
    scalarValue(padding_value, "padding_value");
    const [rows, columns] = [scalarValue(num_rows, "num_rows"), scalarValue(num_cols, "num_cols")];
    const band = knownBand(k);
    const count = band ? band[1] - band[0] + 1 : 1;
    const packedRank = Math.min(count, 2);
    const shape = withRankAtLeast(diagonal.shape, packedRank, "diagonal");
    if (shape === null || band === undefined) return null;
    if (count > 1) mergeDimensions(shape[shape.length - 2], count, "the rows of diagonal and the diagonals in k");
    const length = shape[shape.length - 1];
    const isSized = length !== UNKNOWN && rows !== undefined && columns !== undefined;
    return joinShapes(
      shape.slice(0, -packedRank),
      isSized ? matrixFor(length, band, [rows, columns]) : [UNKNOWN, UNKNOWN],
    );
  },
  lower: ({ diagonal, k, padding_value }, { align }, shape) =>
    unpackBand(diagonal, bandOf(k), align, shape, () => padding_value.scalar),
  gradient: (dy, { inputs, attrs }) => ({ diagonal: () => bandPart(dy, inputs.k, attrs.align) }),
  saves: ["k"],
});

function diagonalMatrices(diagonal: LazyTensor): LazyTensor {
  const shape = [...diagonal.shape, ...diagonal.shape.slice(-1)];
  return unpackBand(diagonal, MAIN_DIAGONAL, "", shape, () => Scalar.of(diagonal.dtype, 0));
}

export const MatrixDiag = defineOp("MatrixDiag", {
  inputs: { diagonal: "T" },
  outputs: { output: "T" },
  attrs: { T: ANY_TYPE },
  shape: ({ diagonal: { shape } }) => joinShapes(withRankAtLeast(shape, 1, "diagonal"), shape?.slice(-1)),
  lower: ({ diagonal }) => diagonalMatrices(diagonal),
  gradient: (dy) => ({ diagonal: () => invoke("MatrixDiagPart", { input: dy }) }),
  saves: [],
});

export const MatrixDiagPart = defineOp("MatrixDiagPart", {
  inputs: { input: "T" },
  outputs: { diagonal: "T" },
  attrs: { T: ANY_TYPE },
  shape: ({ input }) => packedShape(input.shape, MAIN_DIAGONAL),
  lower: ({ input }, { T }, shape) => generate(shape, T, (at) => input.at([...at, ...at.slice(-1)])),
  gradient: (dy, { inputs }) => ({ input: () => bandInZeros(inputs.input, dy, 0) }),
  saves: [],
});

export const Diag = defineOp("Diag", {
  inputs: { diagonal: "T" },
  outputs: { output: "T" },
  attrs: DIAG_ATTRS,
  shape: ({ diagonal: { shape } }) => joinShapes(withRankAtLeast(shape, 1, "diagonal"), shape),
  lower: ({ diagonal }, _, shape) => diagonalMatrices(diagonal.reshape([diagonal.size])).reshape(shape),
  gradient: (dy) => ({ diagonal: () => invoke("DiagPart", { input: dy }) }),
  saves: [],
});

export const DiagPart = defineOp("DiagPart", {
  inputs: { input: "T" },
  outputs: { diagonal: "T" },
  attrs: DIAG_ATTRS,
  shape({ input: { shape } }) {
    if (shape === null) return null;
    const half = shape.length / 2;
    ensure(
      half > 0 && Number.isInteger(half),
      () => `input has shape ${formatShape(shape)}, but must have an even, positive rank`,
    );
    return mergeShapes(shape.slice(0, half), shape.slice(half), "the two halves of input's dimensions");
  },
  lower: ({ input }, { T }, shape) => generate(shape, T, (at) => input.at([...at, ...at])),
  gradient: (dy) => ({ input: () => invoke("Diag", { diagonal: dy }) }),
  saves: [],
});

export const MatrixBandPart = defineOp("MatrixBandPart", {
  inputs: { input: "T", num_lower: "Tindex", num_upper: "Tindex" },
  outputs: { band: "T" },
  attrs: { T: ANY_TYPE, Tindex: INDEX_TYPE_OR_INT64 },
  constants: ["num_lower", "num_upper"],
  shape(inputs) {
    const shape = withRankAtLeast(inputs.input.shape, 2, "input");
    for (const [axis, name] of (["num_lower", "num_upper"] as const).entries()) {
      const width = scalarValue(inputs[name], name) ?? 0;
      const size = shape?.at(axis - 2) ?? UNKNOWN;
      ensure(size === UNKNOWN || width <= size, () => `${name} is ${width}, but must be at most ${size}`);
    }
    return shape;
  },
  lower: ({ input, num_lower: [lower], num_upper: [upper] }, { T }, shape) =>
    generate(shape, T, (at) => {
      const [row, column] = at.slice(-2);
      const isWithin = (distance: Scalar, width: number) =>
        width < 0 ? Scalar.of("bool", 1) : distance.lessEqual(width);
      return isWithin(row.sub(column), lower)
        .and(isWithin(column.sub(row), upper))
        .select(input.at(at), Scalar.of(T, 0));
    }),
  gradient: (dy, { inputs: { num_lower, num_upper } }) => ({
    input: () => invoke("MatrixBandPart", { input: dy, num_lower, num_upper }),
  }),
  saves: ["num_lower", "num_upper"],
});
