import { type Remote, transfer, wrap } from "comlink";
import { type Item, type Link, type Result, transferablesOf } from "../remote/index.ts";
import { StatusError } from "../tensor/index.ts";
import type { WorkerServer } from "./server.ts";
import { startThread, type Thread } from "./thread.ts";

/** How long a worker with a GPU has to finish before it is stopped regardless. */
const FINISH_TIMEOUT_MS = 10_000;

/** Calls to a worker, none of which outlasts it. */
export class Connection implements Link {
  readonly canStop = true;
  /** Told once, when the worker has died or been closed. */
  onLoss: ((error: StatusError) => void) | undefined;
  /** To stop a thread while Dawn maps a buffer can abort the whole process, so such a worker is asked first. */
  mustFinish = false;
  batches = 0;
  /** Resolves when the thread has been stopped. */
  stopped: Promise<unknown> | undefined;
  readonly #name: string;
  readonly #thread: Thread;
  readonly #server: Remote<WorkerServer>;
  readonly #unanswered = new Set<(error: StatusError) => void>();
  #loss: StatusError | undefined;

  constructor(name: string, source: string) {
    this.#name = name;
    this.#thread = startThread(source, (reason) => this.die(reason));
    this.#server = wrap<WorkerServer>(this.#thread.endpoint);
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
    this.mustFinish = false;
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
    if (this.mustFinish) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, FINISH_TIMEOUT_MS);
        const done = () => resolve(clearTimeout(timer));
        this.#server.finish().then(done, done);
      });
    }
    await this.#thread.terminate();
  }
}
