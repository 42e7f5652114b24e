// What programs see of clusters. It is apart from the code, which only Node and Deno load.
import type { Device } from "../runtime/index.ts";

/** The `"host:port"` of each task, by job: a list, or an object from task numbers. */
export type ClusterSpec = Readonly<Record<string, readonly string[] | Readonly<Record<number, string>>>>;

/** How long to wait for tasks, and how long they wait for us. */
export interface ClusterOptions {
  /** A task that does not answer at all for this long is given up. Ops may take any time. By default 10,000. */
  readonly timeoutMs?: number;
  /** How long connecting waits for a server to start listening. By default `timeoutMs`. */
  readonly connectTimeoutMs?: number;
  /** A server drops our tensors if it hears nothing from this process for so long. By default 600. */
  readonly keepAliveSeconds?: number;
}

/** Running totals of the traffic between this process and all tasks. */
export interface ClusterStatistics {
  /** Messages of ops that were sent. */
  requests: number;
  /** How many of those went when their task had nothing else to answer, and so began a wait of their own. */
  roundTrips: number;
  /** With gRPC's framing. */
  bytesSent: number;
  /** With gRPC's framing. */
  bytesReceived: number;
}

/** A context's connection to the tasks of a cluster. */
export interface Cluster extends AsyncDisposable {
  /** The devices of all its tasks, in the order of the jobs and tasks. */
  readonly devices: readonly Device[];
  /** What the servers call this connection. */
  readonly contextId: bigint;
  /** The traffic so far. */
  readonly statistics: ClusterStatistics;
  /** Whether a task, such as `"/job:worker/task:1"`, answers and still has our tensors. */
  checkAlive(task: string): Promise<boolean>;
  /** Connects anew to the tasks that were lost, waiting for them to come back. The others keep their tensors. */
  reconnect(options?: ClusterOptions): Promise<void>;
  /** Waits for the ops under way, frees all that the tasks hold for us, and removes their devices. */
  close(): Promise<void>;
}

/** Where a server listens, and what it allows. */
export interface ServerOptions {
  /** The one `"host:port"` to listen on. By default the task's own in `cluster`, or else a free port on loopback. */
  readonly address?: string;
  /** The tasks from which it may fetch tensors. It dials no others. */
  readonly cluster?: ClusterSpec;
  /** Its job in `cluster`. By default the first. */
  readonly job?: string;
  /** Its number in the job. By default 0. */
  readonly task?: number;
  /** The largest message that it takes. By default 256 MiB. */
  readonly maxMessageBytes?: number;
  /** What one client's tensors, variables and functions may take. By default 1 GiB. */
  readonly maxContextBytes?: number;
  /** How many clients it serves at once. By default 16. */
  readonly maxContexts?: number;
}

/** A server that lends this process's devices to others. */
export interface Server extends AsyncDisposable {
  /** The `"host:port"` on which it listens. */
  readonly address: string;
  /** How many clients have a context in it. */
  readonly contextCount: number;
  /** Drops its clients and frees their tensors. */
  stop(): Promise<void>;
  /** Resolves once it has stopped. */
  join(): Promise<void>;
}
