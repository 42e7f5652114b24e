// The leader's side of TensorFlow's coordination service: keys, barriers, and the state of each task.
import type { ServiceImpl } from "@connectrpc/connect";
import {
  type BarrierRequest,
  type CoordinatedTask,
  type CoordinationService,
  CoordinatedTaskState as State,
} from "../../formats/protobuf/generated/coordination_pb.ts";
import { ensure, STATUS_CODES, StatusError } from "../../tensor/index.ts";
import { MAX_TIMEOUT_MS, type TaskAddress, taskName } from "./addresses.ts";

const MAX_STORED_BYTES = 64 << 20;
const ENTRY_BYTES = 128;
/** Barriers that are over are remembered, for latecomers, until there are this many in all. */
const MAX_BARRIERS = 10_000;
const TICKS_PER_TIMEOUT = 4;

interface Health {
  state: State;
  error?: StatusError;
  silentTicks: number;
}

interface Barrier {
  readonly participants: readonly string[];
  readonly missing: Set<string>;
  readonly outcome: Promise<void>;
  /** Unset once it is over. */
  end: ((error?: StatusError) => void) | undefined;
}

/** Keys are paths, in which a slash that separates nothing does not count. */
function normalized(key: string): string {
  return key.split("/").filter(Boolean).join("/");
}

export class Coordinator {
  readonly #health = new Map<string, Health>();
  readonly #values = new Map<string, Uint8Array>();
  readonly #readers = new Set<{ readonly key: string; wake(): void }>();
  readonly #barriers = new Map<string, Barrier>();
  readonly #leader = { leaderIncarnation: crypto.getRandomValues(new BigUint64Array(1))[0] };
  readonly #timer: ReturnType<typeof setInterval>;
  #storedBytes = 0;

  constructor(tasks: readonly TaskAddress[], heartbeatTimeoutMs: number) {
    for (const { name } of tasks) this.#health.set(name, { state: State.TASKSTATE_DISCONNECTED, silentTicks: 0 });
    this.#timer = setInterval(() => {
      for (const [name, health] of this.#health) {
        if (health.state !== State.TASKSTATE_CONNECTED || ++health.silentTicks <= TICKS_PER_TIMEOUT) continue;
        this.#fail(name, new StatusError("UNAVAILABLE", `${name} sent no heartbeat for ${heartbeatTimeoutMs} ms`));
      }
    }, heartbeatTimeoutMs / TICKS_PER_TIMEOUT);
    this.#timer.unref();
  }

  readonly service: ServiceImpl<typeof CoordinationService> = {
    registerTask: ({ sourceTask }) => {
      this.#health.set(this.#nameOf(sourceTask), { state: State.TASKSTATE_CONNECTED, silentTicks: 0 });
      return this.#leader;
    },
    heartbeat: ({ sourceTask }) => {
      this.#healthOf(sourceTask).silentTicks = 0;
      return this.#leader;
    },
    shutdownTask: ({ sourceTask }) => {
      const health = this.#healthOf(sourceTask);
      if (health.error === undefined) health.state = State.TASKSTATE_DISCONNECTED;
      const name = this.#nameOf(sourceTask);
      this.#endBarriersWithout(name, new StatusError("UNAVAILABLE", `${name} has left the cluster`));
      return {};
    },
    reportErrorToService: ({ errorOrigin, errorCode, errorMessage }) => {
      const name = this.#nameOf(errorOrigin);
      ensure(errorCode > 0 && errorCode < STATUS_CODES.length, () => `${errorCode} is not the code of an error`);
      this.#fail(name, new StatusError(STATUS_CODES[errorCode], `${name} reported: ${errorMessage.slice(0, 4096)}`));
      return {};
    },
    getTaskState: ({ sourceTask }) => ({
      taskState: sourceTask.map((task) => {
        const { state, error } = this.#healthOf(task);
        return { task, state, errorCode: STATUS_CODES.indexOf(error?.code ?? "OK"), errorMessage: error?.message };
      }),
    }),
    insertKeyValue: ({ kv }) => {
      ensure(kv, () => "The request has no key");
      this.#insert(normalized(kv.key), kv.value);
      return {};
    },
    getKeyValue: async ({ key }, { signal }) => {
      await this.#whenInserted(normalized(key), signal);
      return this.#read(key);
    },
    tryGetKeyValue: ({ key }) => this.#read(key),
    deleteKeyValue: ({ key }) => {
      const path = normalized(key);
      for (const [known, value] of this.#values) {
        if (known !== path && !known.startsWith(`${path}/`)) continue;
        this.#values.delete(known);
        this.#storedBytes -= ENTRY_BYTES + known.length + value.length;
      }
      return {};
    },
    barrier: async (request) => {
      await this.#arrive(request);
      return { counter: request.counter };
    },
  };

  #nameOf(task: CoordinatedTask | undefined): string {
    const name = taskName(task?.jobName ?? "", task?.taskId ?? 0);
    ensure(this.#health.has(name), () => `The cluster has no task ${name}`);
    return name;
  }

  #healthOf(task: CoordinatedTask | undefined): Health {
    return this.#health.get(this.#nameOf(task)) as Health;
  }

  #fail(name: string, error: StatusError): void {
    this.#health.set(name, { state: State.TASKSTATE_ERROR, error, silentTicks: 0 });
    for (const { participants, end } of this.#barriers.values()) if (participants.includes(name)) end?.(error);
  }

  #endBarriersWithout(name: string, error: StatusError): void {
    for (const { missing, end } of this.#barriers.values()) if (missing.has(name)) end?.(error);
  }

  #insert(key: string, value: Uint8Array): void {
    if (this.#values.has(key)) throw new StatusError("ALREADY_EXISTS", `The key ${key} has a value already`);
    const bytes = ENTRY_BYTES + key.length + value.length;
    if (this.#storedBytes + bytes > MAX_STORED_BYTES) {
      throw new StatusError("RESOURCE_EXHAUSTED", `Keys and values may take ${MAX_STORED_BYTES} bytes; delete some`);
    }
    this.#storedBytes += bytes;
    // It is a view of the whole request.
    this.#values.set(key, new Uint8Array(value));
    for (const reader of this.#readers) if (reader.key === key) reader.wake();
  }

  #read(key: string) {
    const value = this.#values.get(normalized(key));
    if (value === undefined) throw new StatusError("NOT_FOUND", `The key ${key} has no value`);
    return { kv: { key, value } };
  }

  async #whenInserted(key: string, signal: AbortSignal): Promise<void> {
    while (!this.#values.has(key)) {
      signal.throwIfAborted();
      await new Promise<void>((resolve) => {
        const reader = { key, wake: () => resolve(void this.#readers.delete(reader)) };
        this.#readers.add(reader);
        signal.addEventListener("abort", reader.wake);
      });
    }
  }

  #arrive(request: BarrierRequest): Promise<void> {
    const { barrierId, counter, tasks, sourceTask } = request;
    ensure(barrierId.length <= 1024, () => "A barrier's id may have 1024 characters");
    const source = this.#nameOf(sourceTask);
    const participants = tasks.length === 0 ? [...this.#health.keys()] : tasks.map((task) => this.#nameOf(task));
    ensure(participants.includes(source), () => `${source} is not among the tasks of barrier ${barrierId}`);
    const key = `${counter} ${barrierId}`;
    const barrier = this.#barriers.get(key) ?? this.#open(key, request, participants);
    const failure = participants.map((name) => this.#health.get(name)?.error).find(Boolean);
    if (failure === undefined) barrier.missing.delete(source);
    if (failure !== undefined || barrier.missing.size === 0) barrier.end?.(failure);
    return barrier.outcome;
  }

  #open(key: string, { barrierId, barrierTimeoutInMs }: BarrierRequest, participants: readonly string[]): Barrier {
    if (this.#barriers.size >= MAX_BARRIERS) {
      const [oldest] = [...this.#barriers].find(([, { end }]) => end === undefined) ?? [];
      if (oldest === undefined) throw new StatusError("RESOURCE_EXHAUSTED", `${MAX_BARRIERS} barriers are waiting`);
      this.#barriers.delete(oldest);
    }
    const missing = new Set(participants);
    let end: Barrier["end"];
    const outcome = new Promise<void>((resolve, reject) => {
      const expire = () =>
        end?.(
          new StatusError("DEADLINE_EXCEEDED", `${[...missing].join(", ")} did not reach barrier ${barrierId} in time`),
        );
      const timer = setTimeout(expire, Math.min(Number(barrierTimeoutInMs), MAX_TIMEOUT_MS));
      end = (error) => {
        clearTimeout(timer);
        barrier.end = undefined;
        return error === undefined ? resolve() : reject(error);
      };
    });
    const barrier: Barrier = { participants, missing, outcome, end };
    this.#barriers.set(key, barrier);
    return barrier;
  }

  close(): void {
    clearInterval(this.#timer);
    for (const { end } of this.#barriers.values()) end?.(new StatusError("UNAVAILABLE", "The leader has stopped"));
  }
}
