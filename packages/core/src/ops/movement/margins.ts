// Paddings and crops: a matrix with a row of two sizes for each dimension.
import type { TensorInfo } from "../../table/index.ts";
import { ensure, indices, mergeDimensions, withRank } from "../../tensor/index.ts";

/** Checks the margins, and gives the number of dimensions that they cover, or `UNKNOWN`. */
export function marginCount({ shape, values }: TensorInfo, name: string): number {
  const [rows, columns] = withRank(shape, 2, name);
  mergeDimensions(columns, 2, `the columns of ${name} and the sides of a dimension`);
  ensure(values?.every((size) => size >= 0) ?? true, () => `${name} holds [${values}], but must not be negative`);
  return rows;
}

export function marginsOf(values: ArrayLike<number>): [before: number, after: number][] {
  return indices(values.length / 2).map((axis) => [values[2 * axis], values[2 * axis + 1]]);
}
