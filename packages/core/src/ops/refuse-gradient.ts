import { StatusError } from "../tensor/index.ts";

/** For an op that TensorFlow cannot differentiate either. Unlike `gradient: null`, it never passes for zero. */
export function refuseGradient(op: string): { gradient(): never; saves: [] } {
  return {
    gradient() {
      throw new StatusError("UNIMPLEMENTED", `${op} has no gradient; apply stopGradient to its result`);
    },
    saves: [],
  };
}
