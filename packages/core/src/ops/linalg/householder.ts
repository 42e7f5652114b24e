import { type Complex, conjugated, type Matrix, minus, negated, ONE, over, times, ZERO } from "./matrix.ts";

/** The unitary `H = I - τvv*`, which touches only the coordinates from `start` on. */
export interface Reflector {
  readonly start: number;
  readonly tau: Complex;
  /** `v*`, as one row. */
  readonly dual: Matrix;
  /** The real number that is left at `start` of the vector that it was made for. */
  readonly image: number;
}

/** Made for the vector whose conjugate is `dual`, which it takes over. The signs are LAPACK's, as TensorFlow's are. */
function reflectorFor(dual: Matrix, start: number): Reflector {
  const head = dual.get(0, start);
  // Scaling keeps the squares in range.
  const scale = dual.largest() || 1;
  dual.divideRow(0, [scale, 0]);
  if (head[1] === 0 && dual.dotRow(0, dual, 0, start + 1)[0] === 0) return { start, tau: ZERO, dual, image: head[0] };
  const image = Math.sqrt(dual.dotRow(0, dual, 0, start)[0]) * (head[0] >= 0 ? -scale : scale);
  const difference = minus(head, [image, 0]);
  dual.divideRow(0, over(difference, [scale, 0]));
  dual.set(0, start, ONE);
  return { start, tau: over(difference, [-image, 0]), dual, image };
}

/** `matrix = H matrix`, in the columns from `firstColumn` on. */
function reflectFromLeft(matrix: Matrix, { start, tau, dual }: Reflector, firstColumn: number): void {
  if (tau === ZERO) return;
  const combination = matrix.like(1, matrix.columns);
  for (let row = start; row < matrix.rows; row++) combination.addToRow(0, dual.get(0, row), matrix, row, firstColumn);
  for (let row = start; row < matrix.rows; row++) {
    matrix.addToRow(row, times(negated(tau), conjugated(dual.get(0, row))), combination, 0, firstColumn);
  }
}

/** `matrix = matrix H*`, in the rows from `firstRow` on. */
export function reflectFromRight(matrix: Matrix, { start, tau, dual }: Reflector, firstRow: number): void {
  if (tau === ZERO) return;
  for (let row = firstRow; row < matrix.rows; row++) {
    matrix.addToRow(row, times(negated(conjugated(tau)), matrix.dotRow(row, dual, 0, start)), dual, 0, start);
  }
}

/** Zeroes a column below row `start`, from the left. The columns before it must be zero there already. */
export function clearColumn(matrix: Matrix, column: number, start: number): Reflector {
  const dual = matrix.like(1, matrix.rows, (_, row) => (row < start ? ZERO : conjugated(matrix.get(row, column))));
  const reflector = reflectorFor(dual, start);
  reflectFromLeft(matrix, reflector, column + 1);
  for (let row = start; row < matrix.rows; row++) matrix.set(row, column, [row === start ? reflector.image : 0, 0]);
  return reflector;
}

/** The reflector that, from the right, zeroes a row after column `start`. */
export function reflectorForRow(matrix: Matrix, row: number, start: number): Reflector {
  const dual = matrix.like(1, matrix.columns, (_, column) => (column < start ? ZERO : matrix.get(row, column)));
  return reflectorFor(dual, start);
}

/** Overwrites the leading rows of an identity with those of the product of `reflectors`, the first one rightmost. */
export function accumulate(identity: Matrix, reflectors: readonly Reflector[]): Matrix {
  for (const reflector of reflectors.toReversed()) {
    reflectFromRight(identity, { ...reflector, tau: conjugated(reflector.tau) }, reflector.start);
  }
  return identity;
}

/** Q with `width` columns, and R with as many rows. */
export function factorQr(matrix: Matrix, width: number): Matrix[] {
  const steps = Math.min(matrix.rows, matrix.columns);
  const reflectors = Array.from({ length: steps }, (_, step) => clearColumn(matrix, step, step));
  const q = accumulate(matrix.identity(width, matrix.rows), reflectors).adjoint();
  return [q, matrix.like(width, matrix.columns, (row, column) => matrix.get(row, column))];
}
