import { type Bytes, readSize } from "../../convention/arguments.ts";
import { waiting } from "../../convention/functions.ts";
import { membershipOf, readServerDef } from "../../objects/cluster.ts";
import type { TFE_Context } from "../../objects/context.ts";

/**
 * Connects to the other tasks of a `ServerDef`, and gives the local devices this task's name. What an earlier cluster
 * held is dropped. It waits 10 seconds for a server that is not there.
 */
export const TFE_ContextSetServerDef = waiting(
  "TFE_ContextSetServerDef",
  undefined,
  async (ctx: TFE_Context, keepAliveSeconds: number, proto: Bytes | null, length: number): Promise<void> => {
    const definition = readServerDef(proto, length);
    await (await membershipOf(ctx)).set(definition, { keepAliveSeconds: readSize(keepAliveSeconds) });
  },
);
