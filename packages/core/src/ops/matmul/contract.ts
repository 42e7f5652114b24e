import { accumulatorOf, type Coordinate, dot, generate, LazyTensor, map, reduce, Scalar } from "../../ir/index.ts";
import { isComplex, type Shape } from "../../tensor/index.ts";

/** For an element of the result and a term of its sum, where each operand is read. */
export type Positions = (at: Scalar[], along: Scalar[]) => readonly (readonly Coordinate[])[];

/**
 * The tensor of `shape` whose elements are sums, over `extents`, of an element of `left` times one of `right`.
 * The result stays in the accumulator's dtype.
 */
export function contract(
  shape: Shape,
  extents: Shape,
  [left, right]: readonly LazyTensor[],
  positions: Positions,
): LazyTensor {
  const productOfParts = (leftPart: number, rightPart: number) => {
    const [a, b] = [left.parts[leftPart], right.parts[rightPart]].map((part) => new LazyTensor(part.dtype, [part]));
    return generate(shape, accumulatorOf(a.dtype), (at) =>
      dot(extents, (along) => {
        const [inLeft, inRight] = positions(at, along);
        return [a.at(inLeft), b.at(inRight)];
      }),
    );
  };
  if (!isComplex(left.dtype)) return productOfParts(0, 0);
  const products = [productOfParts(0, 0), productOfParts(1, 1), productOfParts(0, 1), productOfParts(1, 0)];
  return map(left.dtype, products, (reals, imaginaries, ...mixed) =>
    Scalar.complex(reals.sub(imaginaries), mixed[0].add(mixed[1])),
  );
}

/** The same for any number of operands, as a plain reduction: tiles gain nothing where no element is reused. */
export function contractUntiled(
  shape: Shape,
  extents: Shape,
  operands: readonly LazyTensor[],
  positions: Positions,
): LazyTensor {
  return generate(shape, accumulatorOf(operands[0].dtype), (at) =>
    reduce("sum", extents, (along) =>
      positions(at, along)
        .map((position, operand) => operands[operand].at(position))
        .reduce((left, right) => left.mul(right)),
    ),
  );
}
