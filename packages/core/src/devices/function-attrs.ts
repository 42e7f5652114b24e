// The functions that an op's attrs name.
import { type Attrs, type FunctionReference, findOp, hasOp, type OpDefinition } from "../table/index.ts";

function functionAttrsOf({ attrs }: OpDefinition): string[] {
  return Object.keys(attrs).filter((name) => attrs[name].kind === "func");
}

export function functionsIn(op: string, attrs: Attrs): FunctionReference[] {
  if (!hasOp(op)) return [];
  return functionAttrsOf(findOp(op)).flatMap((name) => attrs[name] ?? []) as FunctionReference[];
}

/** `attrs`, with each function replaced. */
export function mapFunctions(
  definition: OpDefinition,
  attrs: Attrs,
  replace: (reference: FunctionReference) => FunctionReference,
): Attrs {
  let result = attrs;
  for (const name of functionAttrsOf(definition)) {
    const value = attrs[name] as FunctionReference | FunctionReference[] | undefined;
    if (value !== undefined) result = { ...result, [name]: Array.isArray(value) ? value.map(replace) : replace(value) };
  }
  return result;
}
