// What gathers and scatters share: tensors of indices that address the leading dimensions of another tensor.
import {
  accumulatorOf,
  fill,
  generate,
  inBounds,
  type LazyTensor,
  type Reducer,
  type Scalar,
  scatter,
} from "../../ir/index.ts";
import type { TensorInfo, ValueCheck } from "../../table/index.ts";
import {
  ensure,
  formatShape,
  type PartialShape,
  indices as positions,
  type Shape,
  sizeOf,
  UNKNOWN,
  withRankAtLeast,
} from "../../tensor/index.ts";
import { attr } from "../define.ts";

export const BAD_INDICES_POLICY = attr.choice(["", "DEFAULT", "ERROR", "IGNORE"], "");

/** The coordinates that the last dimension of `indices` spells out at `point`. */
export function addressAt(indices: LazyTensor, point: readonly Scalar[]): Scalar[] {
  return positions(indices.shape[indices.rank - 1]).map((part) => indices.at([...point, part]));
}

/** The shape of the slices of `target` that `indices` addresses, one for each of its rows. */
export function addressedShape(target: PartialShape, indices: TensorInfo): PartialShape {
  const shape = withRankAtLeast(indices.shape, 1, "indices");
  const depth = shape?.at(-1) ?? UNKNOWN;
  if (shape === null || target === null || depth === UNKNOWN) return null;
  ensure(
    depth <= target.length,
    () => `indices has shape ${formatShape(shape)}, whose last dimension exceeds the rank of ${formatShape(target)}`,
  );
  return [...shape.slice(0, -1), ...target.slice(depth)];
}

export function indexCheck(indices: LazyTensor, limit: number, name = "indices"): ValueCheck {
  return {
    extents: indices.shape,
    test(at) {
      const culprit = indices.at(at).toIndex();
      return { isValid: inBounds([culprit], [limit]), culprit };
    },
    message: `${name} holds {}, but must be in [0, ${limit})`,
  };
}

export function addressCheck(indices: LazyTensor, target: Shape, policy = ""): ValueCheck | undefined {
  if (policy === "IGNORE") return undefined;
  const rows = asRows(indices, indices.rank - 1);
  const [count, depth] = rows.shape;
  return {
    extents: [count],
    test: (at) => ({ isValid: inBounds(addressAt(rows, at), target.slice(0, depth)), culprit: at[0] }),
    message: `row {} of indices is outside the shape ${formatShape(target)}`,
  };
}

/** `input` with its first `count` dimensions made one. */
export function asRows(input: LazyTensor, count: number): LazyTensor {
  return input.reshape([sizeOf(input.shape.slice(0, count)), ...input.shape.slice(count)]);
}

/** For each cell of `shape`, the last row of the matrix `addresses` that names it, or -1. */
export function lastWriters(addresses: LazyTensor, shape: Shape): LazyTensor {
  const [count] = addresses.shape;
  return scatter(fill(shape, "int32", -1), "max", [count], [], (at) => ({
    at: addressAt(addresses, at),
    value: at[0],
  }));
}

export type Combination = Reducer | "replace" | "subtract" | "divide";

/** `target` with each slice that `indices` addresses combined with its update. Of two replacements the later wins. */
export function scatterSlices(
  target: LazyTensor,
  indices: LazyTensor,
  updates: LazyTensor,
  combination: Combination,
): LazyTensor {
  const { dtype, shape } = target;
  if (combination === "divide") {
    const divisors = scatterSlices(fill(shape, accumulatorOf(dtype), 1), indices, updates, "product");
    return generate(shape, dtype, (at) => target.at(at).div(divisors.at(at)));
  }
  if (dtype === "bool" && combination !== "replace") {
    return scatterSlices(target.cast("int32"), indices, updates, combination).cast(dtype);
  }
  const addresses = asRows(indices, indices.rank - 1);
  const [count, depth] = addresses.shape;
  const slice = shape.slice(depth);
  const values = updates.rank === 0 ? updates : updates.reshape([count, ...slice]);
  const writers = combination === "replace" && count > 1 ? lastWriters(addresses, shape.slice(0, depth)) : undefined;
  return scatter(target, combination === "subtract" ? "sum" : combination, [count], slice, ([row], inner) => {
    const address = addressAt(addresses, [row]);
    const value = values.broadcastAt([row, ...inner]);
    return {
      at: [...address, ...inner],
      value: combination === "subtract" ? value.neg() : value,
      when: writers?.at(address).equal(row),
    };
  });
}
