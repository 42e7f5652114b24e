import { CancellationManager } from "@eagerflow/core/extend";
import { Opaque } from "../convention/misuse.ts";

/** Callbacks and ops that are cancelled together. */
export class TFE_CancellationManager extends Opaque {
  static readonly kind = "TFE_CancellationManager";
  readonly kind = TFE_CancellationManager.kind;
  /** The same manager, for the TypeScript API. Its `signal` is an `AbortSignal`. */
  readonly manager = new CancellationManager();
  readonly #beforeDeletion = new AbortController();

  /** @internal */
  constructor() {
    super();
    this.manager.signal.addEventListener("abort", () => this.isDeleted || this.#beforeDeletion.abort());
  }

  /** @internal In C a synchronous op has ended before its manager can be deleted, so here deletion must spare it. */
  signalFor(isAsync: boolean): AbortSignal {
    return isAsync ? this.manager.signal : this.#beforeDeletion.signal;
  }

  /** @internal */
  override release(): void {
    this.manager.cancel();
  }
}
