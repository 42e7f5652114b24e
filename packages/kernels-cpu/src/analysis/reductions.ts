import { type Expression, postOrder, type Reduce } from "@eagerflow/core/ir";

/** Inner ones first. */
export function reductionsOf(roots: readonly Expression[]): Reduce[] {
  return postOrder(roots).filter((expression) => expression.kind === "reduce");
}

export function areSame(a: readonly Expression[], b: readonly Expression[]): boolean {
  return a.length === b.length && a.every((item, position) => item === b[position]);
}
