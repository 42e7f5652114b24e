// What a service's client may keep in memory.
import { Rendezvous } from "../ops/serving/rendezvous.ts";
import { type Context, type Resource, type Tensor, VariableState } from "../runtime/index.ts";
import { totals } from "../runtime/value.ts";
import { isOpaque, StatusError } from "../tensor/index.ts";
import { byteLengthOf } from "./messages.ts";

/** Empty tensors are not free either. */
const HANDLE_BYTES = 256;

function bytesOf(tensor: Tensor): number {
  const { value } = tensor.value.forward ?? tensor;
  return value.host === undefined ? value.bytes : Math.max(value.bytes, byteLengthOf({ data: value.host }));
}

/** Counts a tensor once for each handle to it, so it errs on the side of too much. */
export class Budget {
  readonly #limit: number;
  readonly #charges = new Map<unknown, number>();
  readonly #sent: Rendezvous;
  #used = 0;
  /** While an op runs: what the process's tensors took before it. */
  #baseline: number | undefined;

  constructor(limit: number, context: Context) {
    this.#limit = limit;
    this.#sent = Rendezvous.of(context);
    // Every op asks its executor for a failure first, so this stops a function or a loop before its work is flushed.
    Object.defineProperty(context.executor.failures, "error", {
      get: () => (this.#baseline === undefined ? undefined : this.#excess(totals.bytes - this.#baseline)),
      set: () => undefined,
    });
  }

  #excess(wanted: number): StatusError | undefined {
    const used = this.#used + this.#sent.bytes;
    if (used + wanted <= this.#limit) return undefined;
    const message = `The context holds ${used} bytes and asks for ${wanted} more, but may have ${this.#limit}`;
    return new StatusError("RESOURCE_EXHAUSTED", `${message}; dispose tensors, or raise the server's maxContextBytes`);
  }

  /** Throws unless there is room for `bytes` more. */
  ensureRoom(bytes: number): void {
    const error = this.#excess(bytes);
    if (error !== undefined) throw error;
  }

  /** Sets what `owner` takes. */
  charge(owner: unknown, bytes: number): void {
    this.#used += bytes - (this.#charges.get(owner) ?? 0);
    if (bytes > 0) this.#charges.set(owner, bytes);
    else this.#charges.delete(owner);
  }

  /** Runs an op, whose temporaries count while they live. */
  during<Result>(body: () => Result): Result {
    this.#baseline = totals.bytes;
    try {
      return body();
    } finally {
      this.#baseline = undefined;
    }
  }

  #costOf(tensor: Tensor): number {
    return this.#charges.get(tensor) ?? bytesOf(tensor);
  }

  /** Charges for the outputs of an op, or throws. A list may hold all of the inputs. */
  keep(outputs: readonly Tensor[], inputs: readonly Tensor[]): void {
    const held = () => inputs.reduce((sum, input) => sum + this.#costOf(input), 0);
    const costs = outputs.map((output) => HANDLE_BYTES + (output.dtype === "variant" ? held() : bytesOf(output)));
    this.ensureRoom(costs.reduce((sum, cost) => sum + cost, 0));
    for (const [position, output] of outputs.entries()) this.charge(output, costs[position]);
  }

  /** Charges for what an op has left in its resources. A table is taken to keep all that it was ever given. */
  noteWrites(inputs: readonly Tensor[], hasOutputs: boolean): void {
    for (const { dtype, value } of inputs) {
      const { resource } = value;
      if (resource instanceof VariableState) this.#chargeVariable(resource);
      else if (dtype === "resource" && !hasOutputs) {
        const given = inputs.reduce((sum, input) => sum + (isOpaque(input.dtype) ? 0 : bytesOf(input)), 0);
        this.charge(resource, (this.#charges.get(resource) ?? 0) + given);
      }
    }
  }

  #chargeVariable(state: VariableState): void {
    this.charge(state, state.isInitialized ? bytesOf(state.current()) : 0);
  }

  /** Refunds a handle that has been disposed, and the variable that went with it. */
  refund(handle: Tensor, resource: Resource | undefined): void {
    this.charge(handle, 0);
    if (resource instanceof VariableState) this.#chargeVariable(resource);
  }
}
