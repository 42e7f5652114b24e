// What the shifted QR iterations share.
import { ensure, indices } from "../../../tensor/index.ts";
import { accumulate, clearColumn, reflectFromRight } from "../householder.ts";
import { type Matrix, over } from "../matrix.ts";

/** Convergence takes two or three sweeps for each value. */
const SWEEPS_PER_VALUE = 60;

/** The rotation that turns `(x, y)` into `(length, 0)`. */
export function rotationFor(x: number, y: number): { cosine: number; sine: number; length: number } {
  const length = Math.hypot(x, y);
  return length === 0 ? { cosine: 1, sine: 0, length } : { cosine: x / length, sine: y / length, length };
}

export function rotateRows(matrix: Matrix, first: number, second: number, cosine: number, sine: number): void {
  const { columns } = matrix;
  for (const part of matrix.parts) {
    for (let column = 0; column < columns; column++) {
      const x = part[first * columns + column];
      const y = part[second * columns + column];
      part[first * columns + column] = cosine * x + sine * y;
      part[second * columns + column] = cosine * y - sine * x;
    }
  }
}

/** Wilkinson's shift: the eigenvalue of the symmetric `[[first, coupling], [coupling, last]]` nearer to `last`. */
export function shiftFor(first: number, coupling: number, last: number): number {
  const gap = (first - last) / 2;
  return coupling === 0 ? last : last - coupling * (coupling / (gap + (gap < 0 ? -1 : 1) * Math.hypot(gap, coupling)));
}

/** Sweeps the last block that does not split, from `low` to `high`, until the matrix splits after every position. */
export function deflate(
  order: number,
  splitsAfter: (position: number) => boolean,
  sweep: (low: number, high: number, attempt: number) => void,
): void {
  for (let high = order - 1; high > 0; high--) {
    for (let attempt = 1; !splitsAfter(high - 1); attempt++) {
      ensure(attempt <= SWEEPS_PER_VALUE * order, () => "the decomposition of input does not converge");
      let low = high - 1;
      while (low > 0 && !splitsAfter(low - 1)) low--;
      sweep(low, high, attempt);
    }
  }
}

/** A copy whose largest part is near 1, so that squares stay in range, and the power of four that it was divided by. */
export function normalized(matrix: Matrix): { unit: Matrix; scale: number } {
  const scale = 4 ** Math.floor(Math.log2(matrix.largest() || 1) / 2 - 0.5);
  const unit = matrix.like(matrix.rows, matrix.columns, (row, column) => over(matrix.get(row, column), [scale, 0]));
  return { unit, scale };
}

/** Makes `matrix` upper Hessenberg, with a real subdiagonal: `W matrix W*`. Gives W, or its rows left empty. */
export function reduceToHessenberg(matrix: Matrix, withBasis: boolean): Matrix {
  const reflectors = indices(matrix.rows - 1).map((column) => {
    const reflector = clearColumn(matrix, column, column + 1);
    reflectFromRight(matrix, reflector, 0);
    return reflector;
  });
  return withBasis ? accumulate(matrix.identity(matrix.rows), reflectors) : matrix.like(matrix.rows, 0);
}

/** The conjugates of the rows of `basis` as columns, the leading ones in the given order. */
export function columnsInOrder(basis: Matrix, order: readonly number[]): Matrix {
  return basis.like(basis.rows, basis.columns, (row, column) => basis.get(order[row] ?? row, column)).adjoint();
}
