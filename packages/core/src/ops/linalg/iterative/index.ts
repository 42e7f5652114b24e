// The decompositions that iterate until they converge. They are loaded on demand.
export { decomposeHermitian } from "./eigenvalues.ts";
export { decomposeSingular, solveByPseudoinverse } from "./singular-values.ts";
export { squareRoot } from "./square-root.ts";
