// Golub and Kahan's SVD: reduction to a real bidiagonal matrix, then implicit QR sweeps.
import { indices } from "../../../tensor/index.ts";
import { accumulate, clearColumn, type Reflector, reflectFromRight, reflectorForRow } from "../householder.ts";
import type { Matrix } from "../matrix.ts";
import { columnsInOrder, deflate, normalized, rotateRows, rotationFor, shiftFor } from "./rotations.ts";

/** The matrix is `left* B right`, where B has `diagonal` and `above`. */
interface Bidiagonal {
  readonly diagonal: number[];
  readonly above: number[];
  readonly left: Matrix;
  readonly right: Matrix;
}

export type SingularVectors = "none" | "thin" | "full";

function bidiagonalize(tall: Matrix, vectors: SingularVectors): Bidiagonal {
  const { rows, columns } = tall;
  const [lefts, rights]: Reflector[][] = [[], []];
  for (let step = 0; step < columns; step++) {
    lefts.push(clearColumn(tall, step, step));
    if (step + 1 === columns) break;
    rights.push(reflectorForRow(tall, step, step + 1));
    reflectFromRight(tall, rights[step], step + 1);
  }
  const basisOf = (reflectors: Reflector[], size: number) => {
    if (vectors === "none") return tall.like(columns, 0);
    return accumulate(tall.identity(vectors === "full" ? size : columns, size), reflectors);
  };
  return {
    diagonal: lefts.map(({ image }) => image),
    above: rights.map(({ image }) => image),
    left: basisOf(lefts, rows),
    right: basisOf(rights, columns),
  };
}

/** A zero on the diagonal stalls the sweeps. Rotations carry the element after it out along its row. */
function clearRow({ diagonal, above, left }: Bidiagonal, row: number, high: number): void {
  let bulge = above[row];
  above[row] = 0;
  for (let at = row + 1; at <= high; at++) {
    const { cosine, sine, length } = rotationFor(diagonal[at], bulge);
    diagonal[at] = length;
    rotateRows(left, at, row, cosine, sine);
    if (at === high) break;
    bulge = -sine * above[at];
    above[at] *= cosine;
  }
}

function sweep({ diagonal, above, left, right }: Bidiagonal, low: number, high: number): void {
  const squaredNorm = (column: number) => diagonal[column] ** 2 + (column > low ? above[column - 1] ** 2 : 0);
  const shift = shiftFor(squaredNorm(high - 1), diagonal[high - 1] * above[high - 1], squaredNorm(high));
  let lead = diagonal[low] ** 2 - shift;
  let bulge = diagonal[low] * above[low];
  for (let at = low; at < high; at++) {
    const across = rotationFor(lead, bulge);
    if (at > low) above[at - 1] = across.length;
    const corner = across.cosine * above[at] - across.sine * diagonal[at];
    const next = across.cosine * diagonal[at + 1];
    const down = rotationFor(across.cosine * diagonal[at] + across.sine * above[at], across.sine * diagonal[at + 1]);
    diagonal[at] = down.length;
    above[at] = down.cosine * corner + down.sine * next;
    diagonal[at + 1] = down.cosine * next - down.sine * corner;
    lead = above[at];
    if (at + 1 < high) {
      bulge = down.sine * above[at + 1];
      above[at + 1] *= down.cosine;
    }
    rotateRows(right, at, at + 1, across.cosine, across.sine);
    rotateRows(left, at, at + 1, down.cosine, down.sine);
  }
}

function diagonalize(form: Bidiagonal): void {
  const { diagonal, above, right } = form;
  const noise = Number.EPSILON ** 2;
  const splitsAfter = (at: number) =>
    Math.abs(above[at]) <= Number.EPSILON * (Math.abs(diagonal[at]) + Math.abs(diagonal[at + 1])) + noise;
  deflate(diagonal.length, splitsAfter, (low, high) => {
    const zero = diagonal.findIndex((value, at) => at >= low && at < high && Math.abs(value) <= noise);
    if (zero < 0) sweep(form, low, high);
    else clearRow(form, zero, high);
  });
  for (const [at, value] of diagonal.entries()) {
    if (value < 0) right.divideRow(at, [-1, 0]);
    diagonal[at] = Math.abs(value);
  }
}

/** The singular values, descending, and if asked U and V. A value that is not finite makes them all NaN. */
export function decomposeSingular(matrix: Matrix, vectors: SingularVectors): Matrix[] {
  if (matrix.rows < matrix.columns) {
    const [values, ...bases] = decomposeSingular(matrix.adjoint(), vectors);
    return [values, ...bases.reverse()];
  }
  const { unit, scale } = normalized(matrix);
  const form = bidiagonalize(unit, vectors);
  if (Number.isFinite(scale)) diagonalize(form);
  const { diagonal, left, right } = form;
  const order = indices(diagonal.length).sort((a, b) => diagonal[b] - diagonal[a]);
  const values = matrix.like(1, order.length, (_, at) => [diagonal[order[at]] * scale, 0]);
  const results = vectors === "none" ? [values] : [values, columnsInOrder(left, order), columnsInOrder(right, order)];
  if (!Number.isFinite(scale)) for (const { parts } of results) parts[0].fill(Number.NaN);
  return results;
}

/** The least-squares solution of least norm. Singular values that `precision` cannot tell from zero count as zero. */
export function solveByPseudoinverse(matrix: Matrix, rhs: Matrix, precision: number): Matrix {
  const [values, u, v] = decomposeSingular(matrix, "thin");
  const cutoff = values.largest() * values.columns * precision;
  const coordinates = u.adjoint().multiply(rhs);
  for (const [at, value] of values.parts[0].entries())
    coordinates.divideRow(at, [value <= cutoff ? Infinity : value, 0]);
  return v.multiply(coordinates);
}
