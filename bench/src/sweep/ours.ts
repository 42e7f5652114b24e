// Runs the sweep's calls on eagerflow, through `tf.raw`.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type * as Eagerflow from "@eagerflow/core";
import { root } from "../../../scripts/hosts/programs.ts";
import { type Call, mapOperands } from "../../../test/conformance/calls.ts";

type Tensor = Eagerflow.Tensor;
type RawOp = (args: Record<string, unknown>) => Tensor | (Tensor | Tensor[])[];

export const tf: typeof Eagerflow = await import(pathToFileURL(join(root, "dist/complete.js")).href);

/** A call whose inputs are on the device. */
export class Prepared {
  readonly #call: Call;
  readonly #inputs: Record<string, Tensor | Tensor[]>;
  readonly #arguments: Record<string, unknown>;
  readonly #op: RawOp;
  #upstream: Tensor[] | undefined;

  constructor(call: Call, device = "CPU") {
    this.#call = call;
    this.#inputs = mapOperands(call, ({ values, shape, dtype, isData }) =>
      tf.tidy(() => {
        const tensor = tf.tensor(values, [...shape], dtype);
        return isData && !/string|float64|complex128/.test(dtype) ? tensor.to(device) : tensor;
      }),
    );
    this.#arguments = { ...this.#inputs, ...call.attrs };
    this.#op = (tf.raw as unknown as Record<string, RawOp>)[call.op];
  }

  forward(): Tensor[] {
    const results = this.#op(this.#arguments);
    return Array.isArray(results) ? results.flat() : [results];
  }

  /** The op under a tape, and then its gradients. */
  backward(): Tensor[] {
    return tf.tidy(() => {
      const sources = this.#call.sources.flatMap((name) => this.#inputs[name]);
      const tape = new tf.GradientTape();
      for (const source of sources) tape.watch(source);
      const target = tape.record(() => this.forward().find(({ dtype }) => /float|complex/.test(dtype)) as Tensor);
      // Ones would be folded into the gradient's kernel, which real upstream gradients cannot be.
      this.#upstream ??= [tf.keep(tf.onesLike(target))];
      return tape.gradient([target], sources, { outputGradients: this.#upstream }).filter((each) => each !== null);
    });
  }

  [Symbol.dispose](): void {
    tf.dispose([this.#inputs, this.#upstream ?? []]);
  }
}

export function readSize(result: { dataSync(): unknown; size: number }): number {
  result.dataSync();
  return result.size;
}

export function readAndFree(results: Tensor[]): void {
  for (const result of results) {
    result.dataSync();
    result.dispose();
  }
}

/** The number of elements in each result, or `undefined` if the op refuses the call. */
export function resultSizes(call: Call): number[] | undefined {
  using prepared = new Prepared(call);
  try {
    return tf.tidy(() => prepared.forward().map(readSize));
  } catch (error) {
    if (error instanceof tf.StatusError) return undefined;
    throw error;
  }
}
