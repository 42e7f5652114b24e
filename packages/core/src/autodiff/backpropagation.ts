import { accumulate, zerosShapedLike } from "../ops/emit.ts";
import { Owner, scoped, type Tensor } from "../runtime/index.ts";
import { DTYPES, type DType, isOpaque } from "../tensor/index.ts";
import { checkLike, type TapeEntry } from "./entries.ts";

/** A resource stands for its variable, and a variant for a list of tensors. */
export function isDifferentiable(dtype: DType): boolean {
  const { kind } = DTYPES[dtype];
  return kind === "float" || kind === "complex" || isOpaque(dtype);
}

/** Zeros; or for a resource, which has none, itself as a marker. */
function absentGradient(output: Tensor): Tensor {
  return output.dtype === "resource" ? output : zerosShapedLike(output);
}

/** The ids of `sources` and of everything computed from them. */
function downstreamOf(entries: readonly TapeEntry[], sources: readonly number[]): Set<number> {
  const reached = new Set(sources);
  for (const { inputs, outputs } of entries) {
    if (!inputs.some(({ id }) => reached.has(id))) continue;
    for (const { id, dtype } of outputs) if (isDifferentiable(dtype)) reached.add(id);
  }
  return reached;
}

/**
 * The gradient of each of `sources` (tensor ids), or `null`, given `seeds` for some tensors that `entries` made.
 * `finished` is told of each entry once it is no longer needed.
 */
export function backpropagate(
  entries: readonly TapeEntry[],
  seeds: readonly (readonly [id: number, gradient: Tensor])[],
  sources: readonly number[],
  finished?: (entry: TapeEntry) => void,
): (Tensor | null)[] {
  const wanted = downstreamOf(entries, sources);
  const results = new Set(sources);
  const gradients = new Map<number, Tensor>();
  const contribute = (id: number, gradient: Tensor) => {
    const earlier = gradients.get(id);
    gradients.set(id, (earlier === undefined ? gradient : accumulate(earlier, gradient)).share(Owner.internal));
    earlier?.dispose();
  };
  const step = (entry: TapeEntry) => {
    const isConnected = entry.outputs.map(({ id }) => gradients.has(id));
    const isWanted = entry.inputs.map(({ id }) => wanted.has(id));
    if (!isConnected.includes(true) || !isWanted.includes(true)) return;
    const upstream = entry.outputs.map((output) => gradients.get(output.id) ?? absentGradient(output));
    const downstream = entry.backward(upstream, isConnected, isWanted);
    for (let position = 0; position < downstream.length; position++) {
      const gradient = downstream[position];
      if (!gradient || gradient.dtype === "resource" || !isWanted[position]) continue;
      const input = entry.inputs[position];
      const isSuspect = gradient.type !== input.type && input.dtype !== "resource";
      if (isSuspect) checkLike(gradient, input, `The gradient of ${entry.name} for input ${position}`);
      contribute(input.id, gradient);
    }
  };
  try {
    scoped(() => {
      for (const [id, gradient] of seeds) if (wanted.has(id)) contribute(id, gradient);
    });
    for (let position = entries.length - 1; position >= 0; position--) {
      const entry = entries[position];
      scoped(() => step(entry));
      for (const { id } of entry.outputs) {
        if (results.has(id)) continue;
        gradients.get(id)?.dispose();
        gradients.delete(id);
      }
      finished?.(entry);
    }
    return sources.map((id) => gradients.get(id)?.share() ?? null);
  } finally {
    for (const gradient of gradients.values()) gradient.dispose();
  }
}
