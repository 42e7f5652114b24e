// Changing a context's cluster, and asking after its tasks.
import { importGrpc } from "@eagerflow/core/remote";
import { StatusError } from "@eagerflow/core/tensor";
import { type Bytes, type Int64, readBool, readSize, readString, type TF_Bool } from "../../convention/arguments.ts";
import { waiting } from "../../convention/functions.ts";
import { membershipOf, readServerDef } from "../../objects/cluster.ts";
import { liveContext, type TFE_Context } from "../../objects/context.ts";
import type { TF_Status } from "../../objects/status.ts";

type Proto = Bytes | null;

/** A timeout of 0 means the default. */
function optionsOf(keepAliveSeconds: number, timeoutMs: Int64) {
  const connectTimeoutMs = Math.min(readSize(timeoutMs), 2 ** 31 - 1) || undefined;
  return { keepAliveSeconds: readSize(keepAliveSeconds), connectTimeoutMs };
}

async function update(
  ctx: TFE_Context,
  keepAlive: number,
  proto: Proto,
  length: number,
  timeoutMs: Int64,
): Promise<void> {
  const definition = readServerDef(proto, length);
  await (await membershipOf(ctx)).update(definition, optionsOf(keepAlive, timeoutMs));
}

async function set(
  ctx: TFE_Context,
  keepAlive: number,
  proto: Proto,
  length: number,
  timeoutMs: Int64,
  retries: number,
  clearsContexts: TF_Bool,
): Promise<void> {
  const definition = readServerDef(proto, length);
  const options = { ...optionsOf(keepAlive, timeoutMs), clearsContexts: readBool(clearsContexts) };
  const membership = await membershipOf(ctx);
  for (let left = readSize(retries); ; left--) {
    try {
      return await membership.set(definition, options);
    } catch (error) {
      const mayPass = error instanceof StatusError && ["UNAVAILABLE", "DEADLINE_EXCEEDED"].includes(error.code);
      if (left === 0 || !mayPass) throw error;
    }
  }
}

/** Adds and removes tasks, and connects anew to those that were lost. The others keep their tensors. */
export const TFE_ContextUpdateServerDef = waiting(
  "TFE_ContextUpdateServerDef",
  undefined,
  (ctx: TFE_Context, keepAlive: number, proto: Proto, length: number) => update(ctx, keepAlive, proto, length, 0),
);

/** The same, waiting `timeoutMs` for a server that is not there. */
export const TFE_ContextUpdateServerDefWithTimeout = waiting(
  "TFE_ContextUpdateServerDefWithTimeout",
  undefined,
  update,
);

/** `TFE_ContextSetServerDef`, waiting `timeoutMs` for a server that is not there. */
export function TFE_ContextSetServerDefWithTimeout(
  ctx: TFE_Context,
  keepAlive: number,
  proto: Proto,
  length: number,
  timeoutMs: Int64,
  status: TF_Status,
  clearsContexts: TF_Bool,
): Promise<void> {
  const call = waiting("TFE_ContextSetServerDefWithTimeout", undefined, set);
  return call(ctx, keepAlive, proto, length, timeoutMs, 0, clearsContexts, status);
}

/** The same, and tries `retries` more times while a task is absent or silent. */
export function TFE_ContextSetServerDefWithTimeoutAndRetries(
  ctx: TFE_Context,
  keepAlive: number,
  proto: Proto,
  length: number,
  timeoutMs: Int64,
  retries: number,
  status: TF_Status,
  clearsContexts: TF_Bool,
): Promise<void> {
  const call = waiting("TFE_ContextSetServerDefWithTimeoutAndRetries", undefined, set);
  return call(ctx, keepAlive, proto, length, timeoutMs, retries, clearsContexts, status);
}

/** Whether the task answers and still has this context's tensors. A task that does not is no failure of the call. */
export const TFE_ContextCheckAlive = waiting(
  "TFE_ContextCheckAlive",
  0,
  async (ctx: TFE_Context, task: string): Promise<number> => {
    liveContext(ctx);
    readString(task);
    return Number(await (await importGrpc()).GrpcCluster.of(ctx).checkAlive(task));
  },
);

/** Gives the local devices the name of a `ServerDef`'s own task, and connects to no other. */
export const TFE_InitializeLocalOnlyContext = waiting(
  "TFE_InitializeLocalOnlyContext",
  undefined,
  async (ctx: TFE_Context, _keepAlive: number, proto: Proto, length: number): Promise<void> => {
    const definition = { ...readServerDef(proto, length), defaultSessionConfig: undefined };
    await (await membershipOf(ctx)).standAlone(definition, false);
  },
);
