import { CancellationManager } from "@eagerflow/core/extend";
import { Opaque } from "../convention/misuse.ts";

/** Callbacks and ops that are cancelled together. */
export class TFE_CancellationManager extends Opaque {
  static readonly kind = "TFE_CancellationManager";
  readonly kind = TFE_CancellationManager.kind;
  /** The same manager, for the TypeScript API. Its `signal` is an `AbortSignal`. */
  readonly manager = new CancellationManager();

  /** @internal Whatever is still registered, or still running, is cancelled. */
  override release(): void {
    this.manager.cancel();
  }
}
