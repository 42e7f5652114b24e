import { exp, generate, type LazyTensor, log1p, type Monoid, Scalar, scan } from "../../ir/index.ts";
import {
  type DType,
  FLOAT_TYPES,
  INDEX_TYPES,
  isComplex,
  NUMBER_TYPES,
  normalizeAxis,
  withRank,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { add, cast, conjugate, div, invoke, mul, neg, sub, type Tensor, where } from "../emit.ts";

interface Direction {
  readonly axis: Tensor;
  readonly exclusive: boolean;
  readonly reverse: boolean;
}

/** The same scan from the other end: its transpose. */
function opposite(direction: Direction): Direction {
  return { ...direction, reverse: !direction.reverse };
}

function cumulative(
  name: string,
  types: readonly DType[],
  identity: number,
  accumulate: (x: LazyTensor, axis: number) => LazyTensor,
  gradient: (dy: Tensor, direction: Direction, x: Tensor, output: Tensor) => Tensor,
  saves: readonly ("x" | "out")[],
) {
  return defineOp(name, {
    inputs: { x: "T", axis: "Tidx" },
    outputs: { out: "T" },
    attrs: {
      exclusive: attr.bool(false),
      reverse: attr.bool(false),
      T: attr.type(types),
      Tidx: attr.type(INDEX_TYPES, "int32"),
    },
    constants: ["axis"],
    shape: ({ x, axis }) => {
      withRank(axis.shape, 0, "axis");
      if (x.shape && axis.values) normalizeAxis(axis.values[0], x.shape.length);
      return x.shape;
    },
    lower: ({ x, axis: [given] }, { exclusive, reverse, T }) => {
      const axis = normalizeAxis(given, x.rank);
      const turn = (at: Scalar[]) => (reverse ? at.with(axis, at[axis].neg().add(x.shape[axis] - 1)) : at);
      const terms = generate(x.shape, T, (at) => {
        if (!exclusive) return x.at(turn(at));
        return at[axis].equal(0).select(Scalar.of(T, identity), x.at(turn(at.with(axis, at[axis].sub(1)))));
      });
      const running = accumulate(terms, axis);
      return reverse ? generate(x.shape, T, (at) => running.at(turn(at))) : running;
    },
    gradient: (dy, { inputs: { x, axis }, output, attrs: { exclusive, reverse } }) => ({
      x: () => gradient(dy, { axis, exclusive, reverse }, x, output),
    }),
    saves: ["axis", ...saves],
  });
}

/** A complex product mixes the parts, which `scan` cannot: this scans the products of pairs, and fills in the rest. */
function runningProduct(x: LazyTensor, axis: number): LazyTensor {
  if (!isComplex(x.dtype) || x.shape[axis] <= 1) return scan(x, axis, "product");
  const pairs = generate(x.shape.with(axis, x.shape[axis] >> 1), x.dtype, (at) =>
    x.at(at.with(axis, at[axis].mul(2))).mul(x.at(at.with(axis, at[axis].mul(2).add(1)))),
  );
  const running = runningProduct(pairs.stored(), axis).stored();
  return generate(x.shape, x.dtype, (at) => {
    const wholePairs = running.at(at.with(axis, at[axis].add(1).div(2).sub(1)));
    const endsPair = at[axis].remainder(2).equal(1);
    return endsPair.select(wholePairs, at[axis].equal(0).select(x.at(at), wholePairs.mul(x.at(at))));
  });
}

function cumulativeSum(x: Tensor, direction: Direction): Tensor {
  return invoke("Cumsum", { x, ...direction });
}

/** Dividing the products by `x` fails at a zero. The first on each line is left out of them, and later ones get 0. */
function productGradient(dy: Tensor, direction: Direction, x: Tensor, output: Tensor): Tensor {
  const isZero = invoke("Equal", { x, y: 0 });
  const zeros = cast(isZero, "int32");
  const isFirstZero = invoke("Equal", {
    x: mul(zeros, cumulativeSum(zeros, { ...direction, exclusive: false })),
    y: 1,
  });
  const withoutZero = invoke("Cumprod", { x: where(isFirstZero, 1, x), ...direction });
  const weigh = (products: Tensor) => cumulativeSum(mul(dy, conjugate(products)), opposite(direction));
  return where(isFirstZero, weigh(withoutZero), div(weigh(output), conjugate(where(isZero, 1, x))));
}

const LOG_SUM_EXP: Monoid = {
  identity: -Infinity,
  combine(earlier, later) {
    const [low, high] = [earlier.min(later), earlier.max(later)];
    // Equal infinities have no difference.
    return high.add(log1p(exp(low.equal(high).select(0, low.sub(high)))));
  },
};

/** The sums stay logarithms, so as not to overflow, which takes one for each sign of `dy`. */
function logSumExpGradient(dy: Tensor, direction: Direction, x: Tensor, output: Tensor): Tensor {
  const hasTerms = invoke("NotEqual", { x: output, y: -Infinity });
  const [positive, negative] = [dy, neg(dy)].map((signed) => {
    const isCounted = invoke("LogicalAnd", { x: hasTerms, y: invoke("Greater", { x: signed, y: 0 }) });
    const logarithms = where(isCounted, sub(invoke("Log", { x: where(isCounted, signed, 1) }), output), -Infinity);
    return invoke("Exp", { x: add(invoke("CumulativeLogsumexp", { x: logarithms, ...opposite(direction) }), x) });
  });
  return sub(positive, negative);
}

export const Cumsum = cumulative(
  "Cumsum",
  NUMBER_TYPES,
  0,
  (x, axis) => scan(x, axis, "sum"),
  (dy, direction) => cumulativeSum(dy, opposite(direction)),
  [],
);

export const Cumprod = cumulative("Cumprod", NUMBER_TYPES, 1, runningProduct, productGradient, ["x", "out"]);

export const CumulativeLogsumexp = cumulative(
  "CumulativeLogsumexp",
  FLOAT_TYPES,
  LOG_SUM_EXP.identity,
  (x, axis) => scan(x, axis, LOG_SUM_EXP),
  logSumExpGradient,
  ["x", "out"],
);
