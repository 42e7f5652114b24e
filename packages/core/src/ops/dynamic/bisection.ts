import { loop, Scalar } from "../../ir/index.ts";

/** The first index in `[0, count]` where `isBefore`, which is true and then false, does not hold. */
export function bisect(count: number, isBefore: (index: Scalar) => Scalar): Scalar {
  const halvings = 32 - Math.clz32(count);
  const [found] = loop<[Scalar, Scalar]>(
    halvings,
    [Scalar.of("int32", 0), Scalar.of("int32", count)],
    ([low, high]) => {
      const middle = low.add(high.sub(low).shiftRight(1));
      const isLater = low.less(high).and(isBefore(middle));
      return [isLater.select(middle.add(1), low), isLater.select(high, middle)];
    },
  );
  return found;
}
