// A dense matrix on the host, in float64. Algorithms are written once, in operations on whole rows, and only those
// operations tell real from complex.

export type Complex = readonly [real: number, imaginary: number];

export const ZERO: Complex = [0, 0];
export const ONE: Complex = [1, 0];

export const negated = (a: Complex): Complex => [-a[0], -a[1]];
export const conjugated = (a: Complex): Complex => [a[0], -a[1]];
export const plus = (a: Complex, b: Complex): Complex => [a[0] + b[0], a[1] + b[1]];
export const minus = (a: Complex, b: Complex): Complex => [a[0] - b[0], a[1] - b[1]];
export const modulus = (a: Complex): number => (a[1] === 0 ? Math.abs(a[0]) : Math.hypot(a[0], a[1]));

export function times(a: Complex, b: Complex): Complex {
  // Without this an infinite real number would gain an imaginary NaN.
  if (a[1] === 0 && b[1] === 0) return [a[0] * b[0], 0];
  return [a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]];
}

export function over(a: Complex, b: Complex): Complex {
  if (b[1] === 0) return [a[0] / b[0], a[1] === 0 ? 0 : a[1] / b[0]];
  const size = modulus(b);
  return over(times(a, [b[0] / size, -b[1] / size]), [size, 0]);
}

function addScaled(target: Float64Array, at: number, source: Float64Array, from: number, count: number, scale: number) {
  for (let step = 0; step < count; step++) target[at + step] += scale * source[from + step];
}

function sumOfProducts(left: Float64Array, at: number, right: Float64Array, from: number, count: number): number {
  // Two totals, since each addition must wait for the one before.
  let even = count % 2 === 1 ? left[at + count - 1] * right[from + count - 1] : 0;
  let odd = 0;
  for (let step = 1; step < count; step += 2) {
    even += left[at + step - 1] * right[from + step - 1];
    odd += left[at + step] * right[from + step];
  }
  return even + odd;
}

/** Some of a matrix's rows or columns: from the first number up to the second. */
export type Range = readonly [start: number, end: number];

/**
 * Adds `sign` times a combination of `source`'s rows, which are `pitch` apart, to the row at `at`. Their factors start
 * at `first`. Four rows at a time save three quarters of the stores, which are most of the cost.
 */
function addCombination(
  [target, factors, source]: readonly Float64Array[],
  [at, first, pitch, sign]: readonly number[],
  [firstRow, endRow]: Range,
  [start, end]: Range,
): void {
  let row = firstRow;
  for (; row + 4 <= endRow; row += 4) {
    const a = sign * factors[first + row];
    const b = sign * factors[first + row + 1];
    const c = sign * factors[first + row + 2];
    const d = sign * factors[first + row + 3];
    for (let column = start, from = (row * pitch + start) | 0; column < end; column++, from++) {
      const upper = a * source[from] + b * source[(from + pitch) | 0];
      target[(at + column) | 0] += upper + c * source[(from + 2 * pitch) | 0] + d * source[(from + 3 * pitch) | 0];
    }
  }
  for (; row < endRow; row++)
    addScaled(target, at + start, source, row * pitch + start, end - start, sign * factors[first + row]);
}

/** Matrices that meet in an operation are all real or all complex. */
export class Matrix {
  readonly rows: number;
  readonly columns: number;
  /** Row by row: the real parts, and then the imaginary ones if there are any. */
  readonly parts: readonly Float64Array[];

  constructor(rows: number, columns: number, partCount: number) {
    this.rows = rows;
    this.columns = columns;
    const real = new Float64Array(rows * columns);
    this.parts = partCount === 1 ? [real] : [real, new Float64Array(real.length)];
  }

  /** A matrix of this one's kind: zeros, or what `element` gives. */
  like(rows: number, columns: number, element?: (row: number, column: number) => Complex): Matrix {
    const result = new Matrix(rows, columns, this.parts.length);
    for (let row = 0; element && row < rows; row++) {
      for (let column = 0; column < columns; column++) result.set(row, column, element(row, column));
    }
    return result;
  }

  identity(rows: number, columns = rows): Matrix {
    return this.like(rows, columns, (row, column) => (row === column ? ONE : ZERO));
  }

  adjoint(): Matrix {
    return this.like(this.columns, this.rows, (row, column) => conjugated(this.get(column, row)));
  }

  get(row: number, column: number): Complex {
    const at = row * this.columns + column;
    return [this.parts[0][at], this.parts.length === 1 ? 0 : this.parts[1][at]];
  }

  set(row: number, column: number, value: Complex): void {
    const at = row * this.columns + column;
    this.parts[0][at] = value[0];
    if (this.parts.length === 2) this.parts[1][at] = value[1];
  }

  /** The largest magnitude of any part, or NaN if there is one. */
  largest(): number {
    return Math.max(...this.parts.map((part) => part.reduce((most, value) => Math.max(most, Math.abs(value)), 0)));
  }

  /** Adds `factor` times a row of `source`, in the columns from `start` up to `end`. */
  addToRow(row: number, factor: Complex, source: Matrix, sourceRow: number, start = 0, end = this.columns): void {
    const at = row * this.columns + start;
    const from = sourceRow * source.columns + start;
    const count = end - start;
    addScaled(this.parts[0], at, source.parts[0], from, count, factor[0]);
    if (this.parts.length === 1) return;
    addScaled(this.parts[0], at, source.parts[1], from, count, -factor[1]);
    addScaled(this.parts[1], at, source.parts[0], from, count, factor[1]);
    addScaled(this.parts[1], at, source.parts[1], from, count, factor[0]);
  }

  /** Takes from a row, in `columns`, the sum of this matrix's `rows`, each times its entry in that row of `factors`. */
  subtractRows(row: number, factors: Matrix, rows: Range, columns: Range = [0, this.columns]): void {
    const { parts } = this;
    // A product is imaginary if just one of its factors is, and changes sign if both are.
    for (let own = 0; own < parts.length; own++) {
      for (let other = 0; other < parts.length; other++) {
        const numbers = [row * this.columns, row * factors.columns, this.columns, own & other ? 1 : -1];
        addCombination([parts[own ^ other], factors.parts[own], parts[other]], numbers, rows, columns);
      }
    }
  }

  /** The sum of a row's products with the conjugate of a row of `other`, in the columns from `start` up to `end`. */
  dotRow(row: number, other: Matrix, otherRow: number, start = 0, end = this.columns): Complex {
    const at = row * this.columns + start;
    const from = otherRow * other.columns + start;
    const real = sumOfProducts(this.parts[0], at, other.parts[0], from, end - start);
    if (this.parts.length === 1) return [real, 0];
    const sum = (own: number, others: number) =>
      sumOfProducts(this.parts[own], at, other.parts[others], from, end - start);
    return [real + sum(1, 1), sum(1, 0) - sum(0, 1)];
  }

  divideRow(row: number, divisor: Complex): void {
    if (this.parts.length === 1) {
      const [real] = this.parts;
      for (let at = row * this.columns; at < (row + 1) * this.columns; at++) real[at] /= divisor[0];
      return;
    }
    for (let column = 0; column < this.columns; column++) this.set(row, column, over(this.get(row, column), divisor));
  }

  swapRows(first: number, second: number): void {
    if (first === second) return;
    const { columns } = this;
    for (const part of this.parts) {
      for (let column = 0; column < columns; column++) {
        const value = part[first * columns + column];
        part[first * columns + column] = part[second * columns + column];
        part[second * columns + column] = value;
      }
    }
  }

  multiply(right: Matrix): Matrix {
    const columns = right.adjoint();
    return this.like(this.rows, right.columns, (row, column) => this.dotRow(row, columns, column));
  }
}
