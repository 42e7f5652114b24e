// Björck and Hammarling's method: the root of the triangular factor of a complex Schur decomposition.
import { type Complex, conjugated, Matrix, minus, modulus, over, plus, times, ZERO } from "../matrix.ts";
import { deflate, normalized, reduceToHessenberg } from "./rotations.ts";

/** An unusual shift after this many sweeps breaks the cycles that a symmetry can cause. */
const PATIENCE = 10;

function principalRoot([real, imaginary]: Complex): Complex {
  const larger = Math.sqrt((Math.hypot(real, imaginary) + Math.abs(real)) / 2);
  const smaller = larger && Math.abs(imaginary) / larger / 2;
  const sign = imaginary < 0 ? -1 : 1;
  return real >= 0 ? [larger, sign * smaller] : [smaller, sign * larger];
}

/** The eigenvalue of the 2 by 2 block that ends at `last` which is nearer to the element there. */
function shiftAt(matrix: Matrix, last: number): Complex {
  const gap = times(minus(matrix.get(last - 1, last - 1), matrix.get(last, last)), [0.5, 0]);
  const product = times(matrix.get(last - 1, last), matrix.get(last, last - 1));
  const root = principalRoot(plus(times(gap, gap), product));
  const [sum, difference] = [plus(gap, root), minus(gap, root)];
  const divisor = modulus(sum) >= modulus(difference) ? sum : difference;
  return minus(matrix.get(last, last), modulus(divisor) === 0 ? ZERO : over(product, divisor));
}

/** `(x, y) = (ax + by, a̅y - b̅x)`, for `count` pairs `gap` elements apart, the first at `start`. */
function mix(matrix: Matrix, [a, b]: Complex[], start: number, gap: number, stride: number, count: number): void {
  const [real, imaginary] = matrix.parts;
  for (let at = start; at < start + count * stride; at += stride) {
    const xReal = real[at];
    const xImaginary = imaginary[at];
    const yReal = real[at + gap];
    const yImaginary = imaginary[at + gap];
    real[at] = a[0] * xReal - a[1] * xImaginary + b[0] * yReal - b[1] * yImaginary;
    imaginary[at] = a[0] * xImaginary + a[1] * xReal + b[0] * yImaginary + b[1] * yReal;
    real[at + gap] = a[0] * yReal + a[1] * yImaginary - b[0] * xReal - b[1] * xImaginary;
    imaginary[at + gap] = a[0] * yImaginary - a[1] * yReal - b[0] * xImaginary + b[1] * xReal;
  }
}

/** Makes a complex `matrix` upper triangular, as `W matrix W*`, and gives W. */
function triangularize(matrix: Matrix): Matrix {
  const order = matrix.rows;
  const basis = reduceToHessenberg(matrix, true);
  const size = (row: number, column: number) => modulus(matrix.get(row, column));
  const splitsAfter = (at: number) =>
    size(at + 1, at) <= Number.EPSILON * (size(at, at) + size(at + 1, at + 1) + Number.EPSILON);
  deflate(order, splitsAfter, (low, high, attempt) => {
    const shift = plus(shiftAt(matrix, high), [attempt % PATIENCE === 0 ? size(high, high - 1) : 0, 0]);
    for (let at = low; at < high; at++) {
      const column = Math.max(at - 1, low);
      const pair = [minus(matrix.get(at, column), at === low ? shift : ZERO), matrix.get(at + 1, column)];
      const length = Math.hypot(...pair.flat());
      if (length === 0) break;
      const direction = pair.map((value) => over(value, [length, 0]));
      const rotation = direction.map(conjugated);
      mix(matrix, rotation, at * order + column, order, 1, order - column);
      mix(matrix, direction, at, 1, order, Math.min(at + 2, high) + 1);
      mix(basis, rotation, at * order, order, 1, order);
      if (at > low) matrix.set(at + 1, column, ZERO);
    }
  });
  return basis;
}

function rootOfTriangle(upper: Matrix): Matrix {
  const root = upper.like(upper.rows, upper.rows);
  for (let row = upper.rows - 1; row >= 0; row--) {
    const pivot = principalRoot(upper.get(row, row));
    root.set(row, row, pivot);
    for (let column = row + 1; column < upper.rows; column++) {
      const rest = upper.get(row, column);
      const value = modulus(rest) === 0 ? ZERO : over(rest, plus(pivot, root.get(column, column)));
      root.set(row, column, value);
      upper.addToRow(row, minus(ZERO, value), root, column, column + 1);
    }
  }
  return root;
}

/** The principal square root. It is NaN for a real matrix whose root is not real. */
export function squareRoot(matrix: Matrix): Matrix {
  const order = matrix.rows;
  const invalid = () => matrix.like(order, order, () => [Number.NaN, Number.NaN]);
  if (!Number.isFinite(matrix.largest())) return invalid();
  const { unit, scale } = normalized(new Matrix(0, 0, 2).like(order, order, (row, column) => matrix.get(row, column)));
  const basis = triangularize(unit);
  const root = basis.adjoint().multiply(rootOfTriangle(unit)).multiply(basis);
  // The root of an eigenvalue that is negative only by rounding is this small.
  const noise = Math.sqrt(order * Number.EPSILON) * root.largest();
  if (matrix.parts.length === 1 && root.parts[1].some((part) => Math.abs(part) > noise)) return invalid();
  return matrix.like(order, order, (row, column) => times(root.get(row, column), [Math.sqrt(scale), 0]));
}
