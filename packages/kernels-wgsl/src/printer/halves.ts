// Arithmetic in `f16`. The IR computes in float32 and rounds, which for one sum or product of two float16 values gives
// just what `f16` does. Reductions and all other functions stay in float32.
import type { Call, Expression, Operation } from "@eagerflow/core/ir";

const NATIVE_OPERATORS: readonly string[] = ["add", "subtract", "multiply"];

function isRounding(expression: Expression): expression is Call {
  return expression.kind === "call" && expression.callee.name === "roundToFloat16";
}

function isHalf(expression: Expression): boolean {
  return isRounding(expression) || (expression.kind === "load" && expression.source.dtype === "float16");
}

/** The operation that `call` rounds, if `f16` can do both at once. */
export function nativeOperation(call: Call): Operation | undefined {
  const [rounded] = call.operands;
  if (!isRounding(call) || rounded.kind !== "operation") return undefined;
  return NATIVE_OPERATORS.includes(rounded.operator) && rounded.operands.every(isHalf) ? rounded : undefined;
}
