import { StatusError } from "../tensor/index.ts";

/** For an op that TensorFlow cannot differentiate either. Unlike `gradient: null`, it never passes for zero. */
export function refuseGradient(op: string): { gradient(): never; saves: [] } {
  return {
    gradient() {
      throw new StatusError("NOT_FOUND", `${op} has no gradient; put tf.stopGradient or tf.customGrad around it`);
    },
    saves: [],
  };
}
