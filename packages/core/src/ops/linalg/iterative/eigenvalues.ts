// Hermitian matrices: reduction to a real tridiagonal one, then the implicit symmetric QR algorithm.
import { ensure, indices } from "../../../tensor/index.ts";
import { conjugated, type Matrix } from "../matrix.ts";
import {
  columnsInOrder,
  deflate,
  normalized,
  reduceToHessenberg,
  rotateRows,
  rotationFor,
  shiftFor,
} from "./rotations.ts";

function diagonalize(diagonal: number[], couplings: number[], basis: Matrix): void {
  // The second term ends the iteration in a block that is all rounding error.
  const splitsAfter = (at: number) =>
    Math.abs(couplings[at]) <= Number.EPSILON * (Math.abs(diagonal[at]) + Math.abs(diagonal[at + 1]) + Number.EPSILON);
  deflate(diagonal.length, splitsAfter, (low, high) => {
    let lead = diagonal[low] - shiftFor(diagonal[high - 1], couplings[high - 1], diagonal[high]);
    let bulge = couplings[low];
    for (let at = low; at < high; at++) {
      const { cosine, sine, length } = rotationFor(lead, bulge);
      if (at > low) couplings[at - 1] = length;
      const mix = sine * (diagonal[at + 1] - diagonal[at]) + 2 * cosine * couplings[at];
      diagonal[at] += sine * mix;
      diagonal[at + 1] -= sine * mix;
      couplings[at] = cosine * mix - couplings[at];
      lead = couplings[at];
      if (at + 1 < high) {
        bulge = sine * couplings[at + 1];
        couplings[at + 1] *= cosine;
      }
      rotateRows(basis, at, at + 1, cosine, sine);
    }
  });
}

/** The eigenvalues, ascending, and if asked the eigenvectors. Only the lower triangle is read. */
export function decomposeHermitian(lower: Matrix, withVectors: boolean): Matrix[] {
  const { rows } = lower;
  const whole = lower.like(rows, rows, (row, column) => {
    if (row === column) return [lower.get(row, row)[0], 0];
    return row > column ? lower.get(row, column) : conjugated(lower.get(column, row));
  });
  ensure(Number.isFinite(whole.largest()), () => "input has a value that is not finite");
  const { unit, scale } = normalized(whole);
  const basis = reduceToHessenberg(unit, withVectors);
  const diagonal = indices(rows).map((at) => unit.get(at, at)[0]);
  const couplings = indices(rows - 1).map((at) => unit.get(at + 1, at)[0]);
  diagonalize(diagonal, couplings, basis);
  const order = indices(rows).sort((a, b) => diagonal[a] - diagonal[b]);
  const values = lower.like(1, rows, (_, at) => [diagonal[order[at]] * scale, 0]);
  return withVectors ? [values, columnsInOrder(basis, order)] : [values];
}
