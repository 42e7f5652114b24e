// The longer gradients of linear algebra. None branches on a dimension, so they hold when shapes are not known: a
// part that applies only to wide or to tall matrices is empty for the others.
import { isComplex, StatusError, storageTypeOf, UNKNOWN } from "../../tensor/index.ts";
import {
  add,
  cast,
  concat,
  conjugate,
  invoke,
  invokeAll,
  mul,
  neg,
  type Operand,
  shapeOf,
  square,
  sub,
  sum,
  type Tensor,
  where,
  zerosLike,
} from "../emit.ts";
import { padTo } from "../pad-to.ts";

/** `x y`, `x* y` and `x y*`. */
export const product = (x: Tensor, y: Tensor): Tensor => invoke("BatchMatMulV2", { x, y });
export const inner = (x: Tensor, y: Tensor): Tensor => invoke("BatchMatMulV2", { x, y, adj_x: true });
export const outer = (x: Tensor, y: Tensor): Tensor => invoke("BatchMatMulV2", { x, y, adj_y: true });

export const asColumn = (input: Tensor): Tensor => invoke("ExpandDims", { input, axis: -1 });
const asRow = (input: Tensor) => invoke("ExpandDims", { input, axis: -2 });
const diagonalOf = (input: Tensor) => invoke("MatrixDiagPartV3", { input, k: 0, padding_value: 0 });

function diagonalMatrix(diagonal: Tensor): Tensor {
  return invoke("MatrixDiagV3", { diagonal, k: 0, num_rows: -1, num_cols: -1, padding_value: 0 });
}

export function triangleOf(input: Tensor, isLower: boolean): Tensor {
  return invoke("MatrixBandPart", { input, num_lower: isLower ? -1 : 0, num_upper: isLower ? 0 : -1 });
}

export function adjointOf(x: Tensor): Tensor {
  return conjugate(invoke("Einsum", { inputs: [x], equation: "...ij->...ji" }));
}

/** The size along an axis that is counted from the end. */
function extentOf(x: Tensor, axis: number): Tensor {
  const bounds = { begin: [axis], end: [axis + 1], strides: [1] };
  return invoke("StridedSlice", { input: shapeOf(x), ...bounds, shrink_axis_mask: 1 });
}

/** The first `count` positions along `axis`, and the rest. */
function splitAt(value: Tensor, count: Operand, axis: number): Tensor[] {
  const size_splits = invoke("Pack", { values: [count, sub(extentOf(value, axis), count)] });
  return invokeAll("SplitV", { value, size_splits, axis, num_split: 2 });
}

/** For the gradient of an output that is typed as complex but is always real. */
export const realPartOf = (x: Tensor): Tensor => cast(cast(x, storageTypeOf(x.dtype)), x.dtype);

const plusAdjoint = (x: Tensor) => add(x, adjointOf(x));
const minusAdjoint = (x: Tensor) => sub(x, adjointOf(x));
const lowerWithHalfDiagonal = (x: Tensor) => sub(triangleOf(x, true), diagonalMatrix(mul(diagonalOf(x), 0.5)));

/** TensorFlow's reciprocal for gaps between eigenvalues, which is zero where there is no gap. */
const dampedReciprocal = (x: Tensor) => invoke("DivNoNan", { x, y: add(square(x), 1e-20) });

function reciprocalGaps(values: Tensor): Tensor {
  const input = dampedReciprocal(sub(asRow(values), asColumn(values)));
  // The diagonal is zero already, but its huge slope would swamp a second derivative.
  return invoke("MatrixSetDiagV3", { input, diagonal: zerosLike(values), k: 0 });
}

/** Refuses `full_matrices` where the extra vectors are an arbitrary basis of a space of `least` or more dimensions. */
export function refuseSurplus(op: string, surplus: number, least: number, { partialShape }: Tensor): void {
  if (surplus < least || partialShape === null || partialShape.slice(-2).includes(UNKNOWN)) return;
  throw new StatusError("UNIMPLEMENTED", `${op} has no gradient with full_matrices for shape [${partialShape}]`);
}

export function choleskyGradient(factor: Tensor, dy: Tensor): Tensor {
  const divide = (rhs: Tensor) => invoke("MatrixTriangularSolve", { matrix: factor, rhs, adjoint: true });
  return mul(plusAdjoint(divide(adjointOf(divide(lowerWithHalfDiagonal(inner(factor, dy)))))), 0.5);
}

/** The derivative of a matrix function is a corner of its value on a block matrix: n³, where a Kronecker sum is n⁶. */
export function squareRootGradient(input: Tensor, dy: Tensor): Tensor {
  const adjoint = adjointOf(input);
  const blocks = concat([concat([adjoint, dy], -1), concat([zerosLike(dy), adjoint], -1)], -2);
  const halves = (value: Tensor, axis: number) => invokeAll("Split", { value, axis, num_split: 2 });
  return halves(halves(invoke("MatrixSquareRoot", { input: blocks }), -2)[0], -1)[1];
}

export function qrGradient(input: Tensor, [q, r]: Tensor[], [dq, dr]: Tensor[]): Tensor {
  const order = extentOf(r, -2);
  const [[triangle], [, surplus], [dTriangle, dSurplus]] = [r, input, dr].map((x) => splitAt(x, order, -1));
  const dBasis = add(dq, outer(surplus, dSurplus));
  const coupling = sub(outer(triangle, dTriangle), inner(dBasis, q));
  const rhs = adjointOf(add(dBasis, product(q, plusAdjoint(lowerWithHalfDiagonal(coupling)))));
  const leading = adjointOf(invoke("MatrixTriangularSolve", { matrix: triangle, rhs, lower: false }));
  return concat([leading, product(q, dSurplus)], -1);
}

/** Only the lower triangle is read, so only it has a gradient. */
export function eigenGradient([values, vectors]: Tensor[], dValues: Tensor, dVectors?: Tensor): Tensor {
  const scaling = diagonalMatrix(dValues);
  const core = dVectors ? add(scaling, mul(reciprocalGaps(values), inner(vectors, dVectors))) : scaling;
  return lowerWithHalfDiagonal(plusAdjoint(product(vectors, outer(core, vectors))));
}

export function singularValueGradient([, u, v]: Tensor[], dValues: Tensor): Tensor {
  return outer(mul(u, asRow(realPartOf(dValues))), v);
}

export function svdGradient([values, ...bases]: Tensor[], [dValues, ...dBases]: Tensor[]): Tensor {
  const count = extentOf(values, -1);
  const reciprocals = asRow(dampedReciprocal(values));
  const [left, right] = bases.map((whole, side) => {
    const [[basis, surplus], [dBasis, dSurplus]] = [whole, dBases[side]].map((x) => splitAt(x, count, -1));
    const turning = inner(basis, dBasis);
    const outside = sub(sub(dBasis, product(basis, turning)), product(surplus, inner(dSurplus, basis)));
    // A square basis has no outside, and dividing its rounding error by a small value would make much of it.
    const hasOutside = invoke("Greater", { x: extentOf(whole, -2), y: count });
    return { basis, twist: minusAdjoint(turning), escape: where(hasOutside, mul(outside, reciprocals), 0) };
  });
  const twists = add(mul(left.twist, asRow(values)), mul(asColumn(values), right.twist));
  let core = add(diagonalMatrix(realPartOf(dValues)), mul(reciprocalGaps(square(values)), twists));
  if (isComplex(values.dtype)) core = sub(core, mul(diagonalMatrix(diagonalOf(right.twist)), mul(reciprocals, 0.5)));
  return add(outer(add(product(left.basis, core), left.escape), right.basis), outer(left.basis, right.escape));
}

export function leastSquaresGradient(
  { matrix, rhs, l2_regularizer }: Record<"matrix" | "rhs" | "l2_regularizer", Tensor>,
  solution: Tensor,
  dy: Tensor,
  dRhs: Tensor,
): Tensor {
  const [rows, columns] = [extentOf(matrix, -2), extentOf(matrix, -1)];
  const isTall = invoke("GreaterEqual", { x: rows, y: columns });
  /** `(a* a + λ)⁻¹ b`, within the first `count` columns of `a`. */
  const divideByGramian = (a: Tensor, b: Tensor, count: Tensor) => {
    const [used] = splitAt(a, count, -1);
    const gramian = inner(used, used);
    const diagonal = add(diagonalOf(gramian), cast(l2_regularizer, matrix.dtype));
    const regularized = invoke("MatrixSetDiagV3", { input: gramian, diagonal, k: 0 });
    return padTo(invoke("MatrixSolve", { matrix: regularized, rhs: splitAt(b, count, -2)[0] }), shapeOf(b));
  };
  const ifTall = outer(sub(rhs, product(matrix, solution)), divideByGramian(matrix, dy, where(isTall, columns, 0)));
  const ifWide = outer(divideByGramian(adjointOf(matrix), rhs, where(isTall, 0, rows)), sub(dy, inner(matrix, dRhs)));
  return sub(add(ifTall, ifWide), outer(dRhs, solution));
}

/** `x` moved by one position along `axis`, towards the start or the end, with a zero coming in. */
function shifted(x: Tensor, axis: number, isTowardsEnd: boolean): Tensor {
  const [head, tail] = splitAt(x, isTowardsEnd ? sub(extentOf(x, axis), 1) : 1, axis);
  return concat(isTowardsEnd ? [zerosLike(tail), head] : [tail, zerosLike(head)], axis);
}

export function adjointOfDiagonals(value: Tensor): Tensor {
  const [above, diagonal, below] = invokeAll("Unpack", { value, num: 3, axis: -2 });
  return conjugate(
    invoke("Pack", { values: [shifted(below, -1, false), diagonal, shifted(above, -1, true)], axis: -2 }),
  );
}

export function diagonalsGradient(solution: Tensor, dRhs: Tensor): Tensor {
  const neighbours = [shifted(solution, -2, false), solution, shifted(solution, -2, true)];
  return neg(invoke("Pack", { values: neighbours.map((x) => sum(mul(dRhs, conjugate(x)), -1)), axis: -2 }));
}
