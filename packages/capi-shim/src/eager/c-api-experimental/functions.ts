// tensorflow/c/eager/c_api_experimental.h: a context's functions.
import { FunctionDefSchema } from "@eagerflow/core/formats";
import { readString } from "../../convention/arguments.ts";
import { reporting } from "../../convention/functions.ts";
import { fillBuffer, type TF_Buffer, writeMessage } from "../../objects/buffer.ts";
import type { TFE_Context } from "../../objects/context.ts";
import { functionsOf, TF_Function } from "../../objects/graph.ts";

const definitionIn = (ctx: TFE_Context, name: string) => functionsOf(ctx).require(readString(name));

/** Writes the `FunctionDef` of one of the context's functions. */
export const TFE_ContextGetFunctionDef = reporting(
  "TFE_ContextGetFunctionDef",
  undefined,
  (ctx: TFE_Context, function_name: string, buf: TF_Buffer) =>
    writeMessage(buf, FunctionDefSchema, definitionIn(ctx, function_name)),
);

/** One of the context's functions, for the caller to delete. */
export const TFE_ContextGetFunction = reporting(
  "TFE_ContextGetFunction",
  null,
  (ctx: TFE_Context, name: string) => new TF_Function(definitionIn(ctx, name)),
);

/** Writes the function's `GraphDebugInfo`. That holds Python's stack traces, so it is an empty message. */
export const TFE_ContextGetGraphDebugInfo = reporting(
  "TFE_ContextGetGraphDebugInfo",
  undefined,
  (ctx: TFE_Context, function_name: string, buf: TF_Buffer): void => {
    definitionIn(ctx, function_name);
    fillBuffer(buf, new Uint8Array());
  },
);
