import { type Remote, transfer, wrap } from "comlink";
import { type Item, type Link, type Result, transferablesOf } from "../remote/index.ts";
import { StatusError } from "../tensor/index.ts";
import type { WorkerServer } from "./server.ts";
import { startThread, type Thread } from "./thread.ts";

/** How long a worker with a GPU has to finish before it is stopped regardless. */
const FINISH_TIMEOUT_MS = 10_000;

/**
 * Deno frees a thread's GPU after it reports the thread's end, and tells nobody when it has. If the process ends
 * meanwhile, the driver can crash. So there such a worker is stopped before the process ends, and given this long.
 */
const DENO_TEARDOWN_MS = 500;
const isDeno = "Deno" in globalThis;

const stoppedBeforeExit = new Set<Connection>();

function stopAll(): void {
  for (const connection of stoppedBeforeExit) connection.close();
}

/** Calls to a worker, none of which outlasts it. */
export class Connection implements Link {
  readonly canStop = true;
  /** Told once, when the worker has died or been closed. */
  onLoss: ((error: StatusError) => void) | undefined;
  batches = 0;
  /** Resolves when the thread has been stopped. */
  stopped: Promise<unknown> | undefined;
  readonly #name: string;
  readonly #thread: Thread;
  readonly #server: Remote<WorkerServer>;
  readonly #unanswered = new Set<(error: StatusError) => void>();
  #loss: StatusError | undefined;
  #hasGpu = false;
  #isDead = false;

  constructor(name: string, source: string) {
    this.#name = name;
    this.#thread = startThread(source, (reason) => this.die(reason));
    this.#server = wrap<WorkerServer>(this.#thread.endpoint);
  }

  /** Says that the worker has a GPU, which needs care when it is stopped. */
  noteGpu(): void {
    this.#hasGpu = true;
    if (isDeno && stoppedBeforeExit.add(this).size === 1) globalThis.process.on("beforeExit", stopAll);
  }

  ask<Answer>(question: (server: Remote<WorkerServer>) => Promise<Answer>): Promise<Answer> {
    return new Promise((resolve, reject) => {
      if (this.#loss !== undefined) throw this.#loss;
      if (this.#unanswered.add(reject).size === 1) this.#thread.setBusy(true);
      const forget = () => {
        if (this.#unanswered.delete(reject) && this.#unanswered.size === 0) this.#thread.setBusy(false);
      };
      question(this.#server).finally(forget).then(resolve, reject);
    });
  }

  enqueue(items: Item[]): Promise<Result[]> {
    this.batches++;
    return this.ask((server) => server.enqueue(transfer(items, transferablesOf(items))));
  }

  die(reason: string): void {
    this.#isDead = true;
    this.end(new StatusError("UNAVAILABLE", `The worker ${this.#name} has died: ${reason}`));
  }

  close(): void {
    this.end(new StatusError("CANCELLED", `The worker ${this.#name} was closed`));
  }

  /** Fails what is unanswered, and all that comes later, with `error`; and stops the thread. */
  end(error: StatusError): void {
    if (this.#loss !== undefined) return;
    this.#loss = error;
    this.stopped = this.#stop();
    for (const reject of this.#unanswered) reject(error);
    this.#unanswered.clear();
    this.onLoss?.(error);
  }

  async #stop(): Promise<void> {
    // Whoever waits for this must not be cut short by the process's end.
    this.#thread.setBusy(true);
    // To stop a thread while Dawn maps a buffer can abort the whole process, so such a worker is asked first.
    if (this.#hasGpu && !this.#isDead) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, FINISH_TIMEOUT_MS);
        const done = () => resolve(clearTimeout(timer));
        this.#server.finish().then(done, done);
      });
    }
    await this.#thread.terminate();
    if (!stoppedBeforeExit.delete(this)) return;
    if (stoppedBeforeExit.size === 0) globalThis.process.off("beforeExit", stopAll);
    await new Promise((resolve) => setTimeout(resolve, DENO_TEARDOWN_MS));
  }
}
