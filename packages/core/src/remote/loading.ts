import { importChunk, preload } from "../table/index.ts";
import { StatusError } from "../tensor/index.ts";

/** The code for clusters. A server may be sent any op, so all the rest loads with it. */
export async function importGrpc(): Promise<typeof import("./grpc/index.ts")> {
  if (!globalThis.process?.versions?.node) {
    throw new StatusError("UNIMPLEMENTED", "Clusters need Node or Deno, since a browser cannot speak gRPC");
  }
  const [grpc] = await Promise.all([importChunk("clusters", () => import("./grpc/index.ts")), preload()]);
  return grpc;
}
