import { BACKLOG_REMEDY, type DType, StatusError, toStatusError, UNKNOWN } from "../tensor/index.ts";
import { ambient } from "./ambient.ts";
import type { Tensor } from "./tensor.ts";
import { totals, Value } from "./value.ts";

const MAX_WAITING_OPS = 50_000;
/** Waiting ops hold their inputs, so the tensors may grow by only this much once `FEW_OPS` are waiting. */
const MAX_HELD_BYTES = 2 ** 31;
const FEW_OPS = 256;

const programClaims = ambient.claims;
let waitingOps = 0;
let bytesWhenFew = 0;

/** Whether the ops that run now belong to one that has waited. Those have claims of their own. */
export const isResuming = (): boolean => ambient.claims !== programClaims;

/** Throws unless one more op may wait. The ops that have been taken can always go on. */
export function ensureRoomToWait(): void {
  if (waitingOps < FEW_OPS) bytesWhenFew = totals.bytes;
  const bytes = totals.bytes - bytesWhenFew;
  if ((waitingOps < MAX_WAITING_OPS && bytes <= MAX_HELD_BYTES) || isResuming()) return;
  const backlog = `${waitingOps} ops are waiting with ${bytes} bytes of data`;
  const limits = `the limits are ${MAX_WAITING_OPS} and ${MAX_HELD_BYTES}`;
  throw new StatusError("RESOURCE_EXHAUSTED", `${backlog}, and ${limits}; ${BACKLOG_REMEDY}`);
}

/**
 * Values that stand in for the results of work which has to wait. They take over the handles that `results` gives,
 * none of which may be suspended itself; if it rejects, they fail.
 */
export function suspendedValues(dtypes: readonly DType[], results: Promise<readonly Tensor[]>): Value[] {
  const values = dtypes.map((dtype) => new Value(dtype, UNKNOWN));
  waitingOps++;
  const settle = (finish: (value: Value, position: number) => void) => {
    waitingOps--;
    for (const [position, value] of values.entries()) {
      value.arrival = undefined;
      finish(value, position);
    }
  };
  const arrival = results.then(
    (tensors) =>
      settle((value, position) => {
        value.forward = tensors[position];
        if (!value.isNeeded) tensors[position].dispose();
      }),
    (error) => settle((value) => value.fail(toStatusError(error))),
  );
  for (const value of values) {
    value.isPlain = false;
    value.arrival = arrival;
  }
  return values;
}
