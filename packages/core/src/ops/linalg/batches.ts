// Between tensors and the matrices in their last two dimensions.
import type { TensorInfo } from "../../table/index.ts";
import {
  broadcastShapes,
  decodeNumbers,
  type HostTensor,
  hostTensor,
  mergeDimensions,
  type PartialShape,
  partCount,
  type Shape,
  sizeOf,
  UNKNOWN,
  withRankAtLeast,
} from "../../tensor/index.ts";
import { Matrix } from "./matrix.ts";

export interface MatrixShape {
  readonly batch: PartialShape;
  readonly rows: number;
  readonly columns: number;
}

export function matrixShape({ shape }: TensorInfo, name: string): MatrixShape {
  const [rows, columns] = withRankAtLeast(shape, 2, name)?.slice(-2) ?? [UNKNOWN, UNKNOWN];
  return { batch: shape?.slice(0, -2) ?? null, rows, columns };
}

export function squareShape(input: TensorInfo, name: string): MatrixShape {
  const { batch, rows, columns } = matrixShape(input, name);
  const order = mergeDimensions(rows, columns, `the numbers of rows and columns of ${name}`);
  return { batch, rows: order, columns: order };
}

export function batched(batch: PartialShape, ...inner: number[]): PartialShape {
  return batch && [...batch, ...inner];
}

/** Reads the matrix that broadcasting pairs with each flat position of `batch`. */
function readerOf(input: HostTensor, batch: Shape): (position: number) => Matrix {
  const values = decodeNumbers(input);
  const own = input.shape.slice(0, -2);
  const [rows, columns] = input.shape.slice(-2);
  const parts = partCount(input.dtype);
  return (position) => {
    let [rest, start, stride] = [position, 0, rows * columns * parts];
    for (let back = 1; back <= own.length; back++) {
      start += (rest % own[own.length - back]) * stride;
      stride *= own[own.length - back];
      rest = Math.floor(rest / batch[batch.length - back]);
    }
    const matrix = new Matrix(rows, columns, parts);
    for (const [offset, part] of matrix.parts.entries()) {
      for (let index = 0; index < part.length; index++) part[index] = values[start + index * parts + offset];
    }
    return matrix;
  };
}

/** Applies `compute`, which may overwrite its arguments, across the batch. An output that it omits is zero. */
export function mapMatrices(
  inputs: readonly HostTensor[],
  shapes: readonly PartialShape[],
  compute: (...matrices: Matrix[]) => Matrix[],
): HostTensor[] {
  const [{ dtype }] = inputs;
  const parts = partCount(dtype);
  const batch = inputs.reduce<Shape>((soFar, { shape }) => broadcastShapes(soFar, shape.slice(0, -2)), []);
  const readers = inputs.map((input) => readerOf(input, batch));
  const outputs = shapes.map((shape) => new Float64Array(sizeOf(shape as Shape) * parts));
  const count = outputs.some(({ length }) => length > 0) ? sizeOf(batch) : 0;
  for (let position = 0; position < count; position++) {
    for (const [output, result] of compute(...readers.map((read) => read(position))).entries()) {
      for (const [offset, part] of result.parts.entries()) {
        const start = position * part.length * parts + offset;
        for (let index = 0; index < part.length; index++) outputs[output][start + index * parts] = part[index];
      }
    }
  }
  return outputs.map((values, output) => hostTensor(dtype, shapes[output] as Shape, values));
}
