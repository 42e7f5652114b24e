import { type StatusError, toStatusError } from "../tensor/index.ts";
import { allIdle, recoverers } from "./engine.ts";
import { type Fault, firstFailure, joinFaults } from "./faults.ts";
import { Value } from "./value.ts";

/** Failures, certain or flagged, that no read is bound to meet. */
export class FailureLog {
  error: StatusError | undefined = undefined;
  readonly #carrier = new Value("int32", 1);

  get isEmpty(): boolean {
    return this.error === undefined && this.#carrier.faults === undefined;
  }

  addFaults(faults: readonly Fault[] | undefined): void {
    this.#carrier.setFaults(joinFaults(this.#carrier.faults, faults));
  }

  /** Waits for the flags, and gives the first failure. */
  async settle(): Promise<StatusError | undefined> {
    const verdict = firstFailure(this.#carrier.faults);
    this.#carrier.setFaults(undefined);
    const failure = await verdict.catch(toStatusError);
    this.error ??= failure;
    return this.error;
  }

  /** Throws a failure that is certain, once. */
  report(): void {
    const { error } = this;
    if (error === undefined) return;
    this.clear();
    throw error;
  }

  clear(): void {
    this.error = undefined;
    this.#carrier.setFaults(undefined);
  }
}

/** Why assignments were stopped. Reading a variable reports it, unless another read has reported a failure first. */
export const stoppedAssignments = new FailureLog();
// Its flags may have gone with the device.
recoverers.add(() => stoppedAssignments.clear());

/**
 * Decides how an op that fails on its values is reported. A synchronous executor throws at the call where it can, and
 * forgets. An asynchronous one poisons the outputs, and refuses new ops until `clearError`.
 */
export class Executor {
  /** Whether a failing op poisons its outputs in place of throwing. */
  readonly isAsync: boolean;
  /** The failures that `wait` will report. */
  readonly failures = new FailureLog();
  readonly #suspended = new Set<Promise<void>>();

  constructor({ isAsync = false }: { isAsync?: boolean } = {}) {
    this.isAsync = isAsync;
  }

  /** Notes an op that is waiting for its inputs. `arrival` never rejects. */
  track(arrival: Promise<void>): void {
    this.#suspended.add(arrival);
    arrival.then(() => this.#suspended.delete(arrival));
  }

  /** Waits for every op so far. Under an asynchronous executor, rejects with the first failure. */
  async wait(): Promise<void> {
    await Promise.all(this.#suspended);
    await allIdle();
    const error = await this.failures.settle();
    if (error !== undefined) throw error;
  }

  /** Forgets any failure, so that ops are taken again. */
  clearError(): void {
    this.failures.clear();
  }
}
