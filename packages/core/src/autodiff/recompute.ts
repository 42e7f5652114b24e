// Gradient checkpointing. The forward pass is noted as a list of ops and replayed from that, not by calling the
// function again, so the replay has the same random numbers, variable values and captured tensors.
import {
  ambient,
  callSynchronously,
  endStep,
  execute,
  Owner,
  type Recorder,
  scoped,
  type Tensor,
  withAmbient,
} from "../runtime/index.ts";
import type { Attrs, OpDefinition } from "../table/index.ts";
import { disposeEntry, retain, type TapeEntry } from "./entries.ts";
import { flattenStructure, mapStructure, type Structure } from "./structure.ts";
import { Differentiator, GradientTape, offerEntry } from "./tape.ts";

interface Note {
  readonly inputs: readonly number[];
  readonly outputs: readonly number[];
  replay(inputs: Tensor[]): Tensor[];
}

class Journal extends Differentiator {
  override readonly needsValues = true;
  /** What the ops read from outside, by id. */
  readonly externals = new Map<number, Tensor>();
  readonly #outer: readonly Recorder[] = ambient.recorders;
  readonly #notes: Note[] = [];
  readonly #made = new Set<number>();
  readonly #entries: TapeEntry[] = [];
  #owners = 1;

  override onOp(definition: OpDefinition, attrs: Attrs, inputs: readonly Tensor[], outputs: readonly Tensor[]): void {
    if (!definition.entry.isStateful && !inputs.some(({ dtype }) => dtype === "resource")) {
      this.#note(inputs, outputs, (replayed) => execute(definition, replayed, attrs));
      return;
    }
    // It cannot be repeated, so it belongs to the world outside, and its outputs are kept if they are used.
    withAmbient({ recorders: this.#outer }, () => {
      for (const recorder of this.#outer) recorder.onOp(definition, attrs, inputs, outputs);
    });
  }

  follows(): boolean {
    return true;
  }

  accept(entry: TapeEntry): void {
    this.#entries.push(entry);
    this.#note(entry.inputs, entry.outputs, (inputs) => {
      const outputs = entry.outputs.map((output) => output.share(Owner.scope, true));
      offerEntry(inputs, outputs, () => ({ name: entry.name, backward: entry.backward.bind(entry) }));
      return outputs;
    });
  }

  use(tensor: Tensor): void {
    if (!this.#made.has(tensor.id) && !this.externals.has(tensor.id))
      this.externals.set(tensor.id, retain(tensor, true));
  }

  #note(inputs: readonly Tensor[], outputs: readonly Tensor[], replay: Note["replay"]): void {
    for (const input of inputs) this.use(input);
    for (const { id } of outputs) this.#made.add(id);
    this.#notes.push({ inputs: inputs.map(({ id }) => id), outputs: outputs.map(({ id }) => id), replay });
  }

  /** The tensors with these ids, computed again. */
  replay(ids: readonly number[]): Tensor[] {
    const tensors = new Map(this.externals);
    const lookUp = (id: number) => tensors.get(id) as Tensor;
    for (const { inputs, outputs, replay } of this.#notes) {
      for (const [position, output] of replay(inputs.map(lookUp)).entries()) tensors.set(outputs[position], output);
    }
    return ids.map(lookUp);
  }

  /** Adds an owner, who must dispose it. */
  shared(): this {
    this.#owners++;
    return this;
  }

  dispose(): void {
    if (--this.#owners > 0) return;
    for (const external of this.externals.values()) external.dispose();
    this.#entries.forEach(disposeEntry);
  }
}

/**
 * Wraps `body` so that tapes keep only its inputs, and compute its intermediates again in the backward pass. That
 * trades time for memory, and gives the same gradients.
 *
 * @example
 * const block = tf.recomputeGrad((x: tf.Tensor) => x.matMul(up).relu().matMul(down));
 */
export function recomputeGrad<Inputs extends unknown[], Result extends Structure>(
  body: (...inputs: Inputs) => Result,
): (...inputs: Inputs) => Result {
  return (...given) =>
    scoped(() => {
      if (ambient.recorders.length === 0) return callSynchronously("recomputeGrad", () => body(...given));
      const journal = new Journal();
      try {
        const result = withAmbient({ recorders: [journal] }, () => {
          const returned = callSynchronously("recomputeGrad", () => body(...given));
          return mapStructure(returned, "The result of recomputeGrad's function", (tensor) => tensor.share());
        });
        const inner = flattenStructure(result, "result");
        for (const tensor of inner) journal.use(tensor);
        const ids = inner.map(({ id }) => id);
        const outputs = inner.map((tensor) => tensor.share(Owner.scope, true));
        offerEntry([...journal.externals.values()], outputs, () => ({
          name: "recomputeGrad",
          saved: [journal.shared()],
          backward: (upstream, isConnected, isWanted) => backward(journal, ids, upstream, isConnected, isWanted),
        }));
        let position = 0;
        return mapStructure(result, "result", () => outputs[position++]) as Result;
      } finally {
        journal.dispose();
      }
    });
}

function backward(journal: Journal, ids: number[], upstream: Tensor[], isConnected: boolean[], isWanted: boolean[]) {
  // In one window with the forward pass, the compiler would see that the work is the same and store it after all.
  endStep();
  const sources = [...journal.externals.values()];
  using tape = new GradientTape({ watchAccessedVariables: false });
  tape.watch(sources.filter((_, position) => isWanted[position]));
  const connected = (tensors: Tensor[]) => tensors.filter((_, position) => isConnected[position]);
  const targets = tape.record(() => scoped(() => journal.replay(ids)));
  return tape.gradient(connected(targets), sources, { outputGradients: connected(upstream) });
}
