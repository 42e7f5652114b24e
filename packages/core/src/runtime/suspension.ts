import { type DType, toStatusError, UNKNOWN } from "../tensor/index.ts";
import type { Tensor } from "./tensor.ts";
import { Value } from "./value.ts";

/**
 * Values that stand in for the results of work which has to wait. They take over the handles that `results` gives,
 * none of which may be suspended itself; if it rejects, they fail.
 */
export function suspendedValues(dtypes: readonly DType[], results: Promise<readonly Tensor[]>): Value[] {
  const values = dtypes.map((dtype) => new Value(dtype, UNKNOWN));
  const settle = (finish: (value: Value, position: number) => void) => {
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
