// tensorflow/c/eager/c_api.h: a context's functions.
import { FunctionDefSchema } from "@eagerflow/core/formats";
import { type Bytes, parseBytes, readString } from "../../convention/arguments.ts";
import { plain, reporting } from "../../convention/functions.ts";
import { live } from "../../convention/misuse.ts";
import type { TFE_Context } from "../../objects/context.ts";
import { functionsOf, TF_Function } from "../../objects/graph.ts";

/** Lets `TFE_NewOp` and attrs name the function. Adding an equal one again counts a reference. */
export const TFE_ContextAddFunction = reporting(
  "TFE_ContextAddFunction",
  undefined,
  (ctx: TFE_Context, func: TF_Function) => functionsOf(ctx).add(live(TF_Function, func).definition),
);

/** `TFE_ContextAddFunction`, from a serialised `FunctionDef`. */
export const TFE_ContextAddFunctionDef = reporting(
  "TFE_ContextAddFunctionDef",
  undefined,
  (ctx: TFE_Context, serialized_function_def: Bytes | null, size: number) =>
    functionsOf(ctx).add(parseBytes(FunctionDefSchema, serialized_function_def, size)),
);

/** Drops one reference. After the last, ops that name the function fail. */
export const TFE_ContextRemoveFunction = reporting(
  "TFE_ContextRemoveFunction",
  undefined,
  (ctx: TFE_Context, name: string) => functionsOf(ctx).remove(readString(name)),
);

/** 1 if a function of that name has been added. Ops do not count. */
export const TFE_ContextHasFunction = plain("TFE_ContextHasFunction", (ctx: TFE_Context, name: string) =>
  Number(functionsOf(ctx).definitionOf(readString(name)) !== undefined),
);
