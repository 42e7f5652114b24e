// A task's side of the coordination service.
import type { ServerDef } from "../../formats/protobuf/generated/cluster_pb.ts";
import { CoordinatedTaskState } from "../../formats/protobuf/generated/coordination_pb.ts";
import { ensure, STATUS_CODES, StatusError } from "../../tensor/index.ts";
import { checkedAmount, MAX_TIMEOUT_MS, ownTaskOf, type TaskAddress, taskNameOf, tasksOf } from "./addresses.ts";
import { Channel, DEFAULT_TIMEOUT_MS, GOODBYE_MS, whenListening } from "./channel.ts";

export interface Coordination {
  readonly leader: TaskAddress;
  readonly heartbeatTimeoutMs: number;
}

/** What `definition` says of the coordination service, if it asks for one. */
export function coordinationOf(definition: ServerDef): Coordination | undefined {
  const config = definition.defaultSessionConfig?.experimental?.coordinationConfig;
  if (!config?.serviceType) return undefined;
  const tasks = tasksOf(definition);
  const leader = config.serviceLeader ? tasks.find(({ name }) => name === taskNameOf(config.serviceLeader)) : tasks[0];
  ensure(leader, () => `The leader ${config.serviceLeader} is not in the cluster`);
  const timeoutMs = Number(config.heartbeatTimeoutInMs) || DEFAULT_TIMEOUT_MS;
  return { leader, heartbeatTimeoutMs: checkedAmount("heartbeat_timeout_in_ms", timeoutMs) };
}

export class Agent {
  readonly #channel: Channel;
  readonly #identity: { readonly sourceTask: { jobName: string; taskId: number }; readonly incarnation: bigint };
  readonly #heartbeatTimeoutMs: number;
  /** How many times this task has been at each barrier. */
  readonly #passages = new Map<string, bigint>();
  #heartbeat: ReturnType<typeof setInterval> | undefined;

  constructor(definition: ServerDef, { leader, heartbeatTimeoutMs }: Coordination) {
    const { job: jobName, index: taskId } = ownTaskOf(definition);
    this.#channel = new Channel(leader, DEFAULT_TIMEOUT_MS);
    this.#identity = { sourceTask: { jobName, taskId }, incarnation: crypto.getRandomValues(new BigUint64Array(1))[0] };
    this.#heartbeatTimeoutMs = heartbeatTimeoutMs;
  }

  get isConnected(): boolean {
    return this.#heartbeat !== undefined && !this.#channel.isClosed;
  }

  /** Waits up to `timeoutMs` for the leader to start, and registers this task. */
  async connect(timeoutMs: number): Promise<void> {
    const channel = this.#channel;
    await whenListening(() => channel.call(channel.coordination.registerTask(this.#identity)), timeoutMs);
    // A leader that is gone shows in the next call that somebody waits for.
    const beat = () => channel.coordination.heartbeat(this.#identity).catch(() => undefined);
    this.#heartbeat = setInterval(beat, this.#heartbeatTimeoutMs / 4);
    this.#heartbeat.unref();
  }

  async insert(key: string, value: Uint8Array): Promise<void> {
    await this.#channel.call(this.#channel.coordination.insertKeyValue({ kv: { key, value } }));
  }

  /** Waits until the key has a value, for `timeoutMs` if that is more than 0. */
  async get(key: string, timeoutMs = 0): Promise<Uint8Array> {
    const signal = timeoutMs > 0 ? AbortSignal.timeout(Math.min(timeoutMs, MAX_TIMEOUT_MS)) : undefined;
    try {
      const { kv } = await this.#channel.call(this.#channel.coordination.getKeyValue({ key }, { signal }));
      return new Uint8Array(kv?.value ?? []);
    } catch (error) {
      if (!signal?.aborted) throw error;
      throw new StatusError("DEADLINE_EXCEEDED", `${this.#channel.label} had no value for ${key} in ${timeoutMs} ms`);
    }
  }

  async tryGet(key: string): Promise<Uint8Array> {
    const { kv } = await this.#channel.call(this.#channel.coordination.tryGetKeyValue({ key }));
    return new Uint8Array(kv?.value ?? []);
  }

  /** Also deletes the keys under `key/`. */
  async delete(key: string): Promise<void> {
    await this.#channel.call(this.#channel.coordination.deleteKeyValue({ key }));
  }

  /** Waits until every task of the cluster has come to the barrier. An id can be used again. */
  async barrier(barrierId: string, timeoutMs: number): Promise<void> {
    const counter = this.#passages.get(barrierId) ?? 0n;
    this.#passages.set(barrierId, counter + 1n);
    const request = {
      barrierId,
      counter,
      barrierTimeoutInMs: BigInt(timeoutMs),
      sourceTask: this.#identity.sourceTask,
    };
    await this.#channel.call(this.#channel.coordination.barrier(request));
  }

  async reportError(errorCode: number, errorMessage: string): Promise<void> {
    const request = { errorCode, errorMessage, errorOrigin: this.#identity.sourceTask };
    await this.#channel.call(this.#channel.coordination.reportErrorToService(request));
  }

  /** For each task, what is wrong with it, if anything is. */
  async taskStates(tasks: { jobName: string; taskId: number }[]): Promise<(StatusError | undefined)[]> {
    const { taskState } = await this.#channel.call(this.#channel.coordination.getTaskState({ sourceTask: tasks }));
    return taskState.map(({ task, state, errorCode, errorMessage }) => {
      if (errorCode !== 0) return new StatusError(STATUS_CODES[errorCode] ?? "UNKNOWN", errorMessage);
      if (state === CoordinatedTaskState.TASKSTATE_CONNECTED) return undefined;
      return new StatusError("UNAVAILABLE", `/job:${task?.jobName}/replica:0/task:${task?.taskId} is not connected`);
    });
  }

  /** Ends the waits that are under way. */
  interrupt(reason: StatusError): void {
    this.#channel.interrupt(reason);
  }

  async close(): Promise<void> {
    const channel = this.#channel;
    const wasConnected = this.isConnected;
    clearInterval(this.#heartbeat);
    this.#heartbeat = undefined;
    if (wasConnected) {
      const goodbye = channel.coordination.shutdownTask(this.#identity, { timeoutMs: GOODBYE_MS });
      await channel.watch(goodbye).catch(() => undefined);
    }
    channel.close();
  }
}
