import * as ir from "../../ir/index.ts";
import { type DType, FLOAT_TYPES } from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { add, apply, cast, div, invoke, mul, neg, square, sub, type Tensor, unbroadcast, where } from "../emit.ts";
import { commonShape, fromInput, fromOutput, pointwise, unary } from "../pointwise.ts";
import { refuseGradient } from "../refuse-gradient.ts";

const WIDE_FLOAT_TYPES: readonly DType[] = ["float32", "float64"];

export const Erfinv = unary(
  "Erfinv",
  FLOAT_TYPES,
  ir.erfinv,
  fromOutput((dy, y) => mul(mul(dy, 1 / ir.ERF_SLOPE), apply("Exp", square(y)))),
);

export const Ndtri = unary(
  "Ndtri",
  FLOAT_TYPES,
  ir.ndtri,
  fromOutput((dy, y) => mul(mul(dy, Math.sqrt(2 * Math.PI)), apply("Exp", mul(square(y), 0.5)))),
);

export const BesselI0e = unary("BesselI0e", FLOAT_TYPES, ir.besselI0e, {
  saves: ["x", "y"],
  rule: (dy, x, y) => mul(dy, sub(apply("BesselI1e", x), mul(apply("Sign", x), y))),
});

export const BesselI1e = unary("BesselI1e", FLOAT_TYPES, ir.besselI1e, {
  saves: ["x", "y"],
  rule(dy, x, y) {
    // The formula divides by x, and tends to a half.
    const isZero = invoke("Equal", { x, y: 0 });
    const slope = sub(sub(apply("BesselI0e", x), mul(apply("Sign", x), y)), div(y, where(isZero, 1, x)));
    return mul(dy, where(isZero, 0.5, slope));
  },
});

export const Lgamma = unary(
  "Lgamma",
  FLOAT_TYPES,
  ir.lgamma,
  fromInput((dy, x) => mul(dy, apply("Digamma", x))),
);

function trigamma(x: Tensor): Tensor {
  if (WIDE_FLOAT_TYPES.includes(x.dtype)) return invoke("Polygamma", { a: 1, x });
  return cast(trigamma(cast(x, "float32")), x.dtype);
}

export const Digamma = unary(
  "Digamma",
  FLOAT_TYPES,
  ir.digamma,
  fromInput((dy, x) => mul(dy, trigamma(x))),
);

const OF_A_AND_X = { inputs: { a: "T", x: "T" }, outputs: { z: "T" }, saves: ["a", "x"] } as const;

export const Polygamma = pointwise("Polygamma", {
  ...OF_A_AND_X,
  attrs: { T: attr.type(WIDE_FLOAT_TYPES) },
  formula: ({ a, x }) => ir.polygamma(a, x),
  gradient: (dz, { inputs: { a, x } }) => ({ x: () => mul(dz, invoke("Polygamma", { a: add(a, 1), x })) }),
});

export const Zeta = pointwise("Zeta", {
  inputs: { x: "T", q: "T" },
  outputs: { z: "T" },
  attrs: { T: attr.type(WIDE_FLOAT_TYPES) },
  formula: ({ x, q }) => ir.zeta(x, q),
  gradient: (dz, { inputs: { x, q } }) => ({ q: () => mul(mul(dz, neg(x)), invoke("Zeta", { x: add(x, 1), q })) }),
  saves: ["x", "q"],
});

/** The two functions add up to 1, so their gradients differ only by `sign`. */
function incompleteGamma(name: string, formula: (a: ir.Scalar, x: ir.Scalar) => ir.Scalar, sign: number) {
  return pointwise(name, {
    ...OF_A_AND_X,
    attrs: { T: attr.type(FLOAT_TYPES) },
    formula: ({ a, x }) => formula(a, x),
    gradient: (dz, { inputs: { a, x } }) => ({
      a: () => mul(mul(dz, sign), invoke("IgammaGradA", { a, x })),
      x() {
        const logDensity = sub(sub(mul(sub(a, 1), apply("Log", x)), x), apply("Lgamma", a));
        return mul(mul(dz, sign), apply("Exp", logDensity));
      },
    }),
  });
}

export const Igamma = incompleteGamma("Igamma", ir.igamma, 1);
export const Igammac = incompleteGamma("Igammac", ir.igammac, -1);

export const IgammaGradA = pointwise("IgammaGradA", {
  ...OF_A_AND_X,
  attrs: { T: attr.type(WIDE_FLOAT_TYPES) },
  formula: ({ a, x }) => ir.igammaSlope(a, x),
  ...refuseGradient("IgammaGradA"),
});

export const Betainc = defineOp("Betainc", {
  inputs: { a: "T", b: "T", x: "T" },
  outputs: { z: "T" },
  attrs: { T: attr.type(WIDE_FLOAT_TYPES) },
  shape(inputs) {
    // Only scalars broadcast. An input of unknown rank may be one.
    const arrays = Object.entries(inputs).filter(([, { shape }]) => shape?.length !== 0);
    return arrays.length === 0 ? [] : commonShape(Object.fromEntries(arrays), true);
  },
  lower: ({ a, b, x }, { T }) => ir.map(T, [a, b, x], ir.betainc),
  gradient: (dz, { inputs: { a, b, x } }) => ({
    x() {
      const logBeta = sub(add(apply("Lgamma", a), apply("Lgamma", b)), apply("Lgamma", add(a, b)));
      const logKernel = add(invoke("Xlog1py", { x: sub(b, 1), y: neg(x) }), invoke("Xlogy", { x: sub(a, 1), y: x }));
      return unbroadcast(mul(dz, apply("Exp", sub(logKernel, logBeta))), x);
    },
  }),
  saves: ["a", "b", "x"],
});
