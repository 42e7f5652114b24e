import { type TF_Code, TF_OK } from "../constants.ts";
import { Opaque } from "../convention/misuse.ts";

/** The outcome of a call: a code, and for a failure a message and payloads. */
export class TF_Status extends Opaque {
  static readonly kind = "TF_Status";
  readonly kind = TF_Status.kind;
  /** @internal */
  code: TF_Code = TF_OK;
  /** @internal */
  message = "";
  /** @internal */
  readonly payloads = new Map<string, string>();

  /** @internal */
  set(code: TF_Code, message: string): void {
    this.code = code;
    this.message = code === TF_OK ? "" : message;
    this.payloads.clear();
  }
}
