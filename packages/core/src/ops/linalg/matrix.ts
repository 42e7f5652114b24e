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
  let sum = 0;
  for (let step = 0; step < count; step++) sum += left[at + step] * right[from + step];
  return sum;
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

  /** The sum of a row's products with the conjugate of a row of `other`, in the columns from `start` up to `end`. */
  dotRow(row: number, other: Matrix, otherRow: number, start = 0, end = this.columns): Complex {
    const at = row * this.columns + start;
    const from = otherRow * other.columns + start;
    const sum = (own: number, others: number) =>
      sumOfProducts(this.parts[own], at, other.parts[others], from, end - start);
    return this.parts.length === 1 ? [sum(0, 0), 0] : [sum(0, 0) + sum(1, 1), sum(1, 0) - sum(0, 1)];
  }

  divideRow(row: number, divisor: Complex): void {
    for (let column = 0; column < this.columns; column++) this.set(row, column, over(this.get(row, column), divisor));
  }

  swapRows(first: number, second: number): void {
    for (let column = 0; first !== second && column < this.columns; column++) {
      const value = this.get(first, column);
      this.set(first, column, this.get(second, column));
      this.set(second, column, value);
    }
  }

  multiply(right: Matrix): Matrix {
    const columns = right.adjoint();
    return this.like(this.rows, right.columns, (row, column) => this.dotRow(row, columns, column));
  }
}
