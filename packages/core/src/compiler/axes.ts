// Gives a draft its simplest axes: split where that removes a division, and merged where no index tells them apart.
import {
  type Axis,
  axis,
  type Expression,
  integer,
  linear,
  pointCount,
  postOrder,
  reduction,
  rewriter,
  termsOf,
} from "../ir/index.ts";
import type { Draft } from "./draft.ts";

interface Replacement {
  readonly value: Expression;
  /** What takes the axis's place in the list that binds it. */
  readonly axes: readonly Axis[];
}

function replaceAxes(draft: Draft, replacements: ReadonlyMap<Expression, Replacement>): Draft {
  const replaceList = (axes: readonly Axis[]) => axes.flatMap((each) => replacements.get(each)?.axes ?? [each]);
  const replace = rewriter((expression, rewrite) => {
    if (expression.kind !== "reduce") return replacements.get(expression)?.value;
    const { reducer, axes, operands, isContraction } = expression;
    return reduction(reducer, replaceList(axes), rewrite(operands[0]), isContraction);
  });
  return { ...draft, axisLists: draft.axisLists.map(replaceList), expressions: draft.expressions.map(replace) };
}

/** The lists whose axes may be changed: all but the one line that a scan or sort runs along. */
function flexibleLists({ kind, axisLists }: Draft, expressions: readonly Expression[]): (readonly Axis[])[] {
  const own = kind === "scan" || kind === "sort" ? axisLists.slice(0, 1) : axisLists;
  return [...own, ...expressions.flatMap((expression) => (expression.kind === "reduce" ? [expression.axes] : []))];
}

function findSplit(draft: Draft, expressions: readonly Expression[]): Map<Expression, Replacement> | undefined {
  for (const expression of expressions) {
    if (expression.kind !== "operation" || expression.type !== "int32") continue;
    const [dividend, divisor] = expression.operands;
    const isDivision = expression.operator === "divide" || expression.operator === "remainder";
    if (!isDivision || divisor.kind !== "constant" || dividend.low < 0) continue;
    for (const { operand, scale } of termsOf(dividend)) {
      if (operand.kind !== "axis") continue;
      const extent = pointCount([operand]);
      const innerExtent = divisor.low / scale.low;
      const divides =
        Number.isInteger(innerExtent) && innerExtent > 1 && innerExtent < extent && extent % innerExtent === 0;
      if (!divides || !flexibleLists(draft, expressions).flat().includes(operand)) continue;
      const axes = [axis(extent / innerExtent), axis(innerExtent)];
      return new Map([[operand, { axes, value: linear(axes, [innerExtent, 1]) }]]);
    }
  }
  return undefined;
}

function findMerges(draft: Draft, expressions: readonly Expression[]): Map<Expression, Replacement> {
  const sums = expressions.filter(({ kind }) => kind === "affine").map(termsOf);
  const bare = new Set([
    ...draft.expressions,
    ...expressions.flatMap(({ kind, operands }) => (kind === "affine" ? [] : operands)),
  ]);
  const scaleIn = (terms: (typeof sums)[number], each: Axis) =>
    terms.find(({ operand }) => operand === each)?.scale.low ?? 0;
  const continues = (outer: Axis, inner: Axis) =>
    !bare.has(outer) &&
    !bare.has(inner) &&
    sums.every((terms) => scaleIn(terms, outer) === scaleIn(terms, inner) * pointCount([inner]));
  const replacements = new Map<Expression, Replacement>();
  for (const list of flexibleLists(draft, expressions)) {
    let start = 0;
    for (let end = 1; end <= list.length; end++) {
      if (end < list.length && continues(list[end - 1], list[end])) continue;
      const run = list.slice(start, end);
      start = end;
      if (run.length === 1 || replacements.has(run[0])) continue;
      const merged = axis(pointCount(run));
      for (const each of run) replacements.set(each, { value: integer(0), axes: [] });
      replacements.set(list[end - 1], { value: merged, axes: [merged] });
    }
  }
  return replacements;
}

export function simplifyAxes(given: Draft): Draft {
  let draft = given;
  for (;;) {
    const expressions = postOrder(draft.expressions);
    const split = findSplit(draft, expressions);
    if (split === undefined) {
      const merges = findMerges(draft, expressions);
      return merges.size === 0 ? draft : replaceAxes(draft, merges);
    }
    draft = replaceAxes(draft, split);
  }
}
