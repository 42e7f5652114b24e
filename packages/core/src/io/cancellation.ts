// Stopping work that has started: loops, and ops that wait.

import { ambient, type Cancellation, type Steps, withAmbient } from "../runtime/index.ts";
import { ensure } from "../tensor/index.ts";
import { ensureNotAborted } from "./errors.ts";

/** A loop that never has to wait gives the event loop a turn this often, since only that can deliver an abort. */
const TURN_MILLISECONDS = 25;
let lastTurn = 0;

const waiters = new WeakMap<AbortSignal, Set<() => void>>();

/** What to call when `signal` aborts. They share one listener, since Node warns of a leak past ten. */
export function waitersOn(signal: AbortSignal): Set<() => void> {
  const known = waiters.get(signal);
  if (known !== undefined) return known;
  const waiting = new Set<() => void>();
  const wakeAll = () => {
    for (const wake of waiting) wake();
  };
  signal.addEventListener("abort", wakeAll, { once: true });
  waiters.set(signal, waiting);
  return waiting;
}

export class SignalCancellation implements Cancellation {
  readonly signal: AbortSignal;
  /** `AbortSignal.any` holds its sources weakly, and on Node a timeout that nothing else holds never fires. */
  readonly sources: readonly unknown[];

  constructor(own: AbortSignal, outer: Cancellation | undefined) {
    this.signal = outer === undefined ? own : AbortSignal.any([outer.signal, own]);
    this.sources = [own, outer];
  }

  check(): void {
    ensureNotAborted(this.signal);
  }

  *guard(steps: Steps): Steps {
    const start = performance.now();
    try {
      for (let isRepeat = false; ; isRepeat = true) {
        const { done, value: awaited } = steps.next();
        if (done) return awaited;
        const wait = awaited instanceof Promise ? awaited : awaited.value.arrival;
        if (wait !== undefined) yield this.#unlessAborted(wait);
        if (!(awaited instanceof Promise)) yield awaited;
        // An op that waits only once is no loop, and many such may be queued behind one another.
        if (!isRepeat || performance.now() < start + TURN_MILLISECONDS) continue;
        this.check();
        if (performance.now() < lastTurn + TURN_MILLISECONDS) continue;
        yield this.#unlessAborted(new Promise((resolve) => setTimeout(resolve)));
        lastTurn = performance.now();
      }
    } finally {
      steps.return([]);
    }
  }

  async #unlessAborted(work: Promise<unknown>): Promise<void> {
    const waiting = waitersOn(this.signal);
    let wake!: () => void;
    try {
      await new Promise<unknown>((resolve, reject) => {
        work.then(resolve, reject);
        wake = () => resolve(undefined);
        waiting.add(wake);
        this.check();
      });
    } finally {
      waiting.delete(wake);
    }
    this.check();
  }
}

/**
 * Runs `body`, whose functions, loops and waiting ops stop once `signal` aborts. Their results then fail with
 * `CANCELLED`, or with `DEADLINE_EXCEEDED` for `AbortSignal.timeout`. Like every scope, it covers what `body` starts
 * before its first `await`. A long loop's results are pending even on the CPU, so read them with `await`.
 *
 * @example
 * const result = cancellable(AbortSignal.timeout(1000), () => search(start));
 * console.log(await result.data());
 */
export function cancellable<Result>(signal: AbortSignal, body: () => Result): Result {
  ensure(signal instanceof AbortSignal, () => "cancellable takes an AbortSignal first, such as controller.signal");
  ensure(typeof body === "function", () => `cancellable takes a function, but was given ${typeof body}`);
  return withAmbient({ cancellation: new SignalCancellation(signal, ambient.cancellation) }, body);
}

/** TensorFlow's way to cancel: callbacks under tokens. It is also an `AbortSignal`'s source, and can follow one. */
export class CancellationManager {
  readonly #controller = new AbortController();
  readonly #callbacks = new Map<number, () => void>();
  #nextToken = 0;
  #isCancelled = false;

  /** It cancels when `parent` aborts. */
  constructor(parent?: AbortSignal) {
    if (parent?.aborted) this.cancel(parent.reason);
    parent?.addEventListener("abort", () => this.cancel(parent.reason), { signal: this.signal });
  }

  /** Aborts as soon as cancelling starts. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Whether the callbacks are running now. */
  get isCancelling(): boolean {
    return this.signal.aborted && !this.#isCancelled;
  }

  /** Whether every callback has run. */
  get isCancelled(): boolean {
    return this.#isCancelled;
  }

  /** A number that no other call gives. */
  newToken(): number {
    return this.#nextToken++;
  }

  /** False once cancelling has started: `callback` will then never run, so the caller must act itself. */
  register(token: number, callback: () => void): boolean {
    if (this.signal.aborted) return false;
    this.#callbacks.set(token, callback);
    return true;
  }

  /** False once cancelling has started: the callback has then run, or is about to. */
  deregister(token: number): boolean {
    if (this.signal.aborted) return false;
    this.#callbacks.delete(token);
    return true;
  }

  /** Runs each callback once. One that throws does not stop the others; the first exception is thrown at the end. */
  cancel(reason?: unknown): void {
    if (this.signal.aborted) return;
    this.#controller.abort(reason);
    const thrown: unknown[] = [];
    for (const callback of this.#callbacks.values()) {
      try {
        callback();
      } catch (error) {
        thrown.push(error);
      }
    }
    this.#callbacks.clear();
    this.#isCancelled = true;
    if (thrown.length > 0) throw thrown[0];
  }
}
