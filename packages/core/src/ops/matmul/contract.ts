import { accumulatorOf, type Coordinate, dot, generate, LazyTensor, map, Scalar } from "../../ir/index.ts";
import { isComplex, type Shape } from "../../tensor/index.ts";

type Position = readonly Coordinate[];

/**
 * The tensor of `shape` whose elements are sums, over `extents`, of an element of `left` times one of `right`.
 * `positions` says which. The result stays in the accumulator's dtype.
 */
export function contract(
  shape: Shape,
  extents: Shape,
  [left, right]: readonly LazyTensor[],
  positions: (at: Scalar[], along: Scalar[]) => readonly Position[],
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
