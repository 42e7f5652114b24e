// Where the runtime hands work to devices that take whole ops. The code for that, `devices/`, comes with the first one.
import type { Device } from "./device.ts";
import type { Prototype } from "./signature.ts";
import type { Tensor } from "./tensor.ts";
import type { VariableState } from "./variable-state.ts";

/** Each method gives `undefined` for work that involves no such device. */
export interface Router {
  /** Whether functions must run node by node. */
  readonly needsEveryOp?: boolean;
  dispatch(prototype: Prototype, inputs: readonly Tensor[]): Tensor[] | undefined;
  /** Runs a `GraphFunction` whole. */
  call(callee: unknown, inputs: readonly Tensor[]): Tensor[] | undefined;
  copy(source: Tensor, target: Device): Tensor | undefined;
  newVariable(device: Device, name: string): VariableState | undefined;
}

export const routing: { router: Router | undefined } = { router: undefined };
