import { affine, termsAmong } from "./affine.ts";
import { call, load, loopOf, loopResult, operation, reduction } from "./builders.ts";
import { type Bindable, dependsOn, type Expression, type Load, type Loop, sameExpressions } from "./expression.ts";

/** Every expression under `roots`, once each, operands first. `descends` can stop at an expression's operands. */
export function postOrder(roots: readonly Expression[], descends?: (expression: Expression) => boolean): Expression[] {
  const seen = new Set<Expression>();
  const visit = (expressions: readonly Expression[]): void => {
    for (let at = 0; at < expressions.length; at++) {
      const expression = expressions[at];
      if (seen.has(expression)) continue;
      if (descends === undefined || descends(expression)) visit(expression.operands);
      seen.add(expression);
    }
  };
  visit(roots);
  return [...seen];
}

export function loadsOf(roots: readonly Expression[]): Load[] {
  return postOrder(roots).filter((expression) => expression.kind === "load");
}

/** `expression` over other operands, simplified anew. */
export function withOperands(expression: Expression, operands: readonly Expression[]): Expression {
  if (sameExpressions(operands, expression.operands)) return expression;
  switch (expression.kind) {
    case "affine":
      return affine(operands[0], termsAmong(operands));
    case "operation":
      return operation(expression.operator, operands, expression.type);
    case "call":
      return call(expression.callee, operands);
    case "load":
      return load(expression.source, operands[0], operands.slice(1));
    case "reduce":
      return reduction(expression.reducer, expression.axes, operands[0], expression.isContraction);
    case "loop":
      return loopOf(expression.counter, expression.state, operands);
    case "result":
      return loopResult(operands[0] as Loop, expression.position);
    default:
      return expression;
  }
}

export type Rewriter = (expression: Expression) => Expression;

/**
 * A memoised rewrite. `rule` sees each expression before its operands, and is given the rewriter to recurse with.
 * Where it returns nothing, the expression is rebuilt over its rewritten operands.
 */
export function rewriter(rule: (expression: Expression, rewrite: Rewriter) => Expression | undefined): Rewriter {
  const results = new Map<Expression, Expression>();
  const rewrite: Rewriter = (expression) => {
    let result = results.get(expression);
    if (result === undefined) {
      result = rule(expression, rewrite) ?? withOperands(expression, expression.operands.map(rewrite));
      results.set(expression, result);
    }
    return result;
  };
  return rewrite;
}

/** Replaces free occurrences of `variables`. No reduction that binds one of them may depend on another. */
export function substitution(variables: readonly Bindable[], values: readonly Expression[]): Rewriter {
  return rewriter((expression) => {
    if (!dependsOn(expression, variables)) return expression;
    return values[variables.indexOf(expression as Bindable)];
  });
}

/** Replaces each call with its function's body, unless `keeps` says that the backend has that function itself. */
export function callExpander(keeps: (name: string) => boolean = () => false): Rewriter {
  return rewriter((expression, rewrite) => {
    if (expression.kind !== "call" || keeps(expression.callee.name)) return undefined;
    return rewrite(expression.callee.body(...expression.operands.map(rewrite)));
  });
}

/** The largest parts of `roots` that need only the variables `inScope`: what to evaluate before entering a loop. */
export function invariantsOf(roots: readonly Expression[], inScope: readonly Bindable[]): Expression[] {
  const isInvariant = (expression: Expression) => expression.free.every((variable) => inScope.includes(variable));
  return postOrder(roots, (expression) => !isInvariant(expression)).filter(isInvariant);
}
