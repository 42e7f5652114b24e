// Clusters of servers. The code arrives with the first call, and only on Node and Deno.
import type {
  Cluster,
  ClusterOptions,
  ClusterSpec,
  ClusterStatistics,
  Server,
  ServerOptions,
} from "../remote/interfaces.ts";
import { importGrpc } from "../remote/loading.ts";
import { currentContext } from "../runtime/index.ts";

export type { Cluster, ClusterOptions, ClusterSpec, ClusterStatistics, Server, ServerOptions };

/**
 * Adds the devices of running servers, TensorFlow's or ours, to the context. Calling it again changes the cluster:
 * tasks that stay, and are well, keep their tensors.
 *
 * @example
 * await tf.connectToCluster({ worker: ["10.0.0.1:2222", "10.0.0.2:2222"] });
 * const y = tf.device("/job:worker/task:1", () => x.square());
 */
export async function connectToCluster(jobs: ClusterSpec, options?: ClusterOptions): Promise<Cluster> {
  const context = currentContext();
  return (await importGrpc()).connectToCluster(context, jobs, options ?? {});
}

/**
 * Lends the context's CPU and GPU to other processes. Whoever can reach the address can use them.
 *
 * @example
 * const server = await tf.startServer({ address: "127.0.0.1:2222" });
 */
export async function startServer(options?: ServerOptions): Promise<Server> {
  return (await importGrpc()).startServer(options ?? {});
}
