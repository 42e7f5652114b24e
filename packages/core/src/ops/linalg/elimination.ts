// Factorizations and solvers that end after a fixed number of steps. Each works in place.
import { ensure, indices } from "../../tensor/index.ts";
import { type Complex, type Matrix, minus, modulus, negated, ONE, over, times, ZERO } from "./matrix.ts";

/** Elimination updates only this many columns at each step, and then the rest for all those steps at once. */
const PANEL_COLUMNS = 16;

/** Overwrites `rhs` with the solution. Only one triangle of `matrix` is read. */
export function solveTriangular(matrix: Matrix, rhs: Matrix, isLower: boolean): Matrix {
  const order = matrix.rows;
  for (let step = 0; step < order; step++) {
    const row = isLower ? step : order - 1 - step;
    rhs.subtractRows(row, matrix, isLower ? [0, row] : [row + 1, order]);
    rhs.divideRow(row, matrix.get(row, row));
  }
  return rhs;
}

/**
 * Gaussian elimination with partial pivoting, whose row operations are done to `rhs` too. It leaves U in the upper
 * triangle and L below it, and gives the pivots, signed so that their product is the determinant.
 */
function eliminate(matrix: Matrix, rhs: Matrix, order = indices(matrix.rows)): Complex[] {
  const pivots: Complex[] = [];
  const { rows } = matrix;
  for (let column = 0; column < rows; column++) {
    const panelStart = column - (column % PANEL_COLUMNS);
    const panelEnd = Math.min(rows, panelStart + PANEL_COLUMNS);
    let best = column;
    let greatest = modulus(matrix.get(column, column));
    for (let row = column + 1; row < rows; row++) {
      const size = modulus(matrix.get(row, column));
      if (size > greatest) [best, greatest] = [row, size];
    }
    matrix.swapRows(column, best);
    rhs.swapRows(column, best);
    [order[column], order[best]] = [order[best], order[column]];
    const pivot = matrix.get(column, column);
    pivots.push(best === column ? pivot : negated(pivot));
    for (let row = column + 1; row < rows && greatest !== 0; row++) {
      const multiplier = over(matrix.get(row, column), pivot);
      matrix.set(row, column, multiplier);
      matrix.addToRow(row, negated(multiplier), matrix, column, column + 1, panelEnd);
    }
    for (let row = panelStart + 1; row < rows && column + 1 === panelEnd; row++) {
      matrix.subtractRows(row, matrix, [panelStart, Math.min(row, panelEnd)], [panelEnd, rows]);
    }
  }
  for (let row = 1; row < rows && rhs.columns > 0; row++) rhs.subtractRows(row, matrix, [0, row]);
  return pivots;
}

/** Overwrites an invertible matrix with L and U, and gives the row that each of their rows came from. */
export function factorLu(matrix: Matrix, name: string, rhs = matrix.like(matrix.rows, 0)): number[] {
  const order = indices(matrix.rows);
  const isInvertible = eliminate(matrix, rhs, order).every((pivot) => modulus(pivot) > 0);
  ensure(isInvertible, () => `${name} is not invertible`);
  return order;
}

export function solve(matrix: Matrix, rhs: Matrix, name: string): Matrix {
  factorLu(matrix, name, rhs);
  return solveTriangular(matrix, rhs, false);
}

/** The determinant as a sign and a logarithm, which no partial product can overflow. */
export function logDeterminant(matrix: Matrix): { sign: Complex; logarithm: number } {
  let [sign, logarithm] = [ONE, 0];
  for (const pivot of eliminate(matrix, matrix.like(matrix.rows, 0))) {
    const size = modulus(pivot);
    sign = times(sign, pivot[1] === 0 ? [Math.sign(pivot[0]), 0] : over(pivot, [size, 0]));
    logarithm += Math.log(size);
  }
  return { sign, logarithm };
}

/** Overwrites the lower triangle with L and the rest with zeros. Says whether the matrix was positive definite. */
export function factorCholesky(matrix: Matrix): boolean {
  for (let row = 0; row < matrix.rows; row++) {
    const residual = (column: number) => minus(matrix.get(row, column), matrix.dotRow(row, matrix, column, 0, column));
    for (let column = 0; column < row; column++) {
      matrix.set(row, column, over(residual(column), matrix.get(column, column)));
      matrix.set(column, row, ZERO);
    }
    const [square] = residual(row);
    if (square <= 0) return false;
    matrix.set(row, row, [Math.sqrt(square), 0]);
  }
  return true;
}

/** Least squares by the normal equations, in whichever of their two forms is the smaller. */
export function solveNormalEquations(matrix: Matrix, rhs: Matrix, regularizer: number): Matrix {
  const isTall = matrix.rows >= matrix.columns;
  const adjoint = matrix.adjoint();
  const gramian = isTall ? adjoint.multiply(matrix) : matrix.multiply(adjoint);
  for (let row = 0; row < gramian.rows; row++) gramian.set(row, row, [gramian.get(row, row)[0] + regularizer, 0]);
  ensure(factorCholesky(gramian), () => "matrix is rank deficient: set fast to false, or raise l2_regularizer");
  const divide = (sides: Matrix) => solveTriangular(gramian.adjoint(), solveTriangular(gramian, sides, true), false);
  return isTall ? divide(adjoint.multiply(rhs)) : adjoint.multiply(divide(rhs));
}

/**
 * Solves a system given as its superdiagonal, diagonal and subdiagonal, unless it is singular. A pivot is raised to
 * at least `perturbation` times the largest element.
 */
export function solveTridiagonal(
  diagonals: Matrix,
  rhs: Matrix,
  mayPivot: boolean,
  perturbation: number,
): Matrix | undefined {
  const order = diagonals.columns;
  // Each row of the band starts at the first column that is not yet eliminated.
  const band = diagonals.like(order, 3, (row, offset) => {
    const diagonal = (row === 0 ? 1 : 2) - offset;
    return diagonal < 0 || (diagonal === 0 && row === order - 1) ? ZERO : diagonals.get(diagonal, row);
  });
  const smallestPivot = perturbation && perturbation * (band.largest() || 1);
  for (let row = 0; row < order; row++) {
    const next = row + 1;
    if (mayPivot && next < order && modulus(band.get(next, 0)) > modulus(band.get(row, 0))) {
      band.swapRows(row, next);
      rhs.swapRows(row, next);
    }
    if (modulus(band.get(row, 0)) < smallestPivot) {
      band.set(row, 0, [band.get(row, 0)[0] < 0 ? -smallestPivot : smallestPivot, 0]);
    }
    if (modulus(band.get(row, 0)) === 0) return undefined;
    if (next === order) break;
    const factor = negated(over(band.get(next, 0), band.get(row, 0)));
    band.addToRow(next, factor, band, row);
    rhs.addToRow(next, factor, rhs, row);
    for (let offset = 0; offset < 3; offset++) band.set(next, offset, offset < 2 ? band.get(next, offset + 1) : ZERO);
  }
  for (let row = order - 1; row >= 0; row--) {
    for (let offset = 1; offset < 3 && row + offset < order; offset++) {
      rhs.addToRow(row, negated(band.get(row, offset)), rhs, row + offset);
    }
    rhs.divideRow(row, band.get(row, 0));
  }
  return rhs;
}
