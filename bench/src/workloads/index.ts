// The rows of the table.
import { random } from "../arrays.ts";
import * as inference from "./inference.ts";
import * as kernels from "./kernels.ts";
import type { Program, Sizes } from "./program.ts";
import * as training from "./training.ts";

const programs: Record<string, (sizes: Sizes) => Program> = {
  "round-trip": kernels.roundTrip,
  "small-ops": kernels.smallOps,
  chain: kernels.chain,
  "sum-rows": kernels.sumRows,
  "sum-cols": kernels.sumColumns,
  softmax: kernels.softmax,
  "layer-norm": kernels.layerNorm,
  transpose: kernels.transpose,
  matmul: kernels.matMul,
  matvec: kernels.matVec,
  conv3x3: kernels.conv3x3,
  depthwise: kernels.depthwise,
  mobilenet: inference.mobileNet,
  "bert-layer": inference.bertLayer,
  lstm: inference.lstm,
  "mlp-train": training.mlp,
  "cnn-train": training.cnn,
  "transformer-train": training.transformer,
  "first-result": ({ extent }) => inference.mobileNet({ extent, fixed: (small) => small }),
};

export const workloadNames: string[] = Object.keys(programs);

export interface Sizing {
  size: "tiny" | "small" | "large";
  /** A seed, by which each extent becomes an odd number within 20% of itself. */
  odd?: string;
}

export interface Workload extends Program {
  name: string;
  /** False for the cost of one op and one read, which is the floor under every other row. */
  isScored: boolean;
  /** Timed once, in a new process, from before the library is loaded until the first result is read. */
  isCold: boolean;
}

export function instantiate(name: string, { size, odd }: Sizing): Workload {
  const next = random(`${odd}/${name}`);
  const program = programs[name]({
    extent(small, large = small, tiny = Math.max(Math.min(small, 16), small / 4)) {
      const nominal = { tiny, small, large }[size];
      return odd === undefined ? nominal : Math.round(nominal * (0.8 + 0.4 * next())) | 1;
    },
    fixed: (small, large) => (size === "large" ? large : small),
  });
  return { ...program, name, isScored: name !== "round-trip", isCold: name === "first-result" };
}
