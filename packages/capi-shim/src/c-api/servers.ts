// A server in this process, which lends its devices to the clients of a cluster.
import { importGrpc } from "@eagerflow/core/remote";
import type { Bytes } from "../convention/arguments.ts";
import { deleter, plain, waiting } from "../convention/functions.ts";
import { live } from "../convention/misuse.ts";
import { readServerDef, TF_Server } from "../objects/cluster.ts";
import { TFE_ContextOptions } from "../objects/context.ts";

/** A server for the task that a `ServerDef` names. Its `default_session_config` chooses the devices. */
export const TF_NewServer = waiting("TF_NewServer", null, async (proto: Bytes | null, length: number) => {
  const definition = readServerDef(proto, length);
  const { TaskServer } = await importGrpc();
  const options = new TFE_ContextOptions();
  options.config = definition.defaultSessionConfig;
  return new TF_Server(new TaskServer(definition, await options.createContext()));
});

/** Starts listening, on the task's address alone. */
export const TF_ServerStart = waiting("TF_ServerStart", undefined, (server: TF_Server): Promise<void> => {
  live(TF_Server, server).isStarted = true;
  return server.server.start();
});

/** Drops its clients and frees their tensors. It cannot be started again. */
export const TF_ServerStop = waiting("TF_ServerStop", undefined, (server: TF_Server): Promise<void> => {
  return live(TF_Server, server).server.stop();
});

/** Waits until it has stopped. One that was never started stops at once. */
export const TF_ServerJoin = waiting("TF_ServerJoin", undefined, (server: TF_Server): Promise<void> => {
  return live(TF_Server, server).isStarted ? server.server.join() : server.server.stop();
});

/** As in `grpc://localhost:2222`. A port of 0 becomes the real one when the server starts. */
export const TF_ServerTarget = plain("TF_ServerTarget", (server: TF_Server): string => {
  return `grpc://${live(TF_Server, server).server.address}`;
});

/** Stops it too. */
export const TF_DeleteServer = deleter("TF_DeleteServer", TF_Server);
