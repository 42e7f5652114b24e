// How sparse and ragged tensors are spelled in dense ones.
import type { LazyTensor, Scalar } from "../../ir/index.ts";
import type { TensorInfo, ValueCheck } from "../../table/index.ts";
import { ensure, mergeDimensions, type Shape, UNKNOWN, withRank } from "../../tensor/index.ts";
import { bisect } from "../dynamic/bisection.ts";
import { mapDimension, vectorLength } from "../movement/arguments.ts";

/** Checks a sparse tensor's parts against each other, and gives its number of entries and its rank. */
export function sparseShape(indices: TensorInfo, values: TensorInfo | undefined, denseShape: TensorInfo): Shape {
  const [count, rank] = withRank(indices.shape, 2, "the matrix of indices");
  const valueCount = values ? vectorLength(values, "the vector of values") : UNKNOWN;
  return [
    mergeDimensions(count, valueCount, "the numbers of indices and values"),
    mergeDimensions(rank, vectorLength(denseShape, "the dense shape"), "the lengths of an index and the dense shape"),
  ];
}

/** The number of rows that `splits` delimits. Row `r` holds the items from `splits[r]` up to `splits[r + 1]`. */
export function rowCount(splits: TensorInfo, name: string): number {
  const length = vectorLength(splits, name);
  ensure(length !== 0, () => `${name} is empty, but must start with 0`);
  return mapDimension(length, () => length - 1);
}

/** The row of `splits` that holds `item`. */
export function rowOf(splits: LazyTensor, item: Scalar): Scalar {
  return bisect(splits.size - 1, (row) =>
    splits
      .at([row.add(1)])
      .toIndex()
      .lessEqual(item),
  );
}

export function splitsCheck(splits: LazyTensor, itemCount: number, name: string): ValueCheck {
  return {
    extents: splits.shape,
    test([position]) {
      const culprit = splits.at([position]);
      const next = position.equal(splits.size - 1).select(itemCount, splits.at([position.add(1)]));
      const isEndRight = position.less(splits.size - 1).or(culprit.equal(itemCount));
      return {
        isValid: culprit
          .lessEqual(next)
          .and(isEndRight)
          .and(position.greater(0).or(culprit.equal(0))),
        culprit,
      };
    },
    message: `${name} holds {}, but must rise from 0 to ${itemCount}`,
  };
}
