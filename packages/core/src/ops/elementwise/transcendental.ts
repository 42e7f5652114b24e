import * as ir from "../../ir/index.ts";
import { FLOAT_TYPES, INEXACT_TYPES } from "../../tensor/index.ts";
import { attr } from "../define.ts";
import { add, apply, conjugate, div, invoke, mul, neg, square, sub, type Tensor } from "../emit.ts";
import { type Derivative, fromInput, fromOutput, pointwise, unary } from "../pointwise.ts";

type Formula = (x: ir.Scalar) => ir.Scalar;

function analytic(name: string, formula: Formula, derivative: Derivative) {
  return unary(name, INEXACT_TYPES, formula, derivative);
}

/** The derivative is `slope(x)`. */
const times = (slope: (x: Tensor) => Tensor) => fromInput((dy, x) => mul(dy, slope(x)));
/** The derivative is `1 / divisor(x)`. */
const over = (divisor: (x: Tensor) => Tensor) => fromInput((dy, x) => div(dy, divisor(x)));
const oneMinusSquare = (x: Tensor) => sub(1, square(x));

export const Exp = analytic("Exp", ir.exp, fromOutput(mul));
export const Expm1 = analytic(
  "Expm1",
  ir.expm1,
  times((x) => apply("Exp", x)),
);
export const Log = analytic(
  "Log",
  ir.log,
  times((x) => apply("Reciprocal", x)),
);
export const Log1p = analytic(
  "Log1p",
  ir.log1p,
  times((x) => apply("Reciprocal", add(x, 1))),
);

export const Sin = analytic(
  "Sin",
  ir.sin,
  times((x) => apply("Cos", x)),
);
export const Cos = analytic(
  "Cos",
  ir.cos,
  times((x) => neg(apply("Sin", x))),
);
export const Tan = analytic(
  "Tan",
  ir.tan,
  over((x) => square(apply("Cos", x))),
);
export const Asin = analytic(
  "Asin",
  ir.asin,
  over((x) => apply("Sqrt", oneMinusSquare(x))),
);
export const Acos = analytic(
  "Acos",
  ir.acos,
  over((x) => neg(apply("Sqrt", oneMinusSquare(x)))),
);
export const Atan = analytic(
  "Atan",
  ir.atan,
  over((x) => add(square(x), 1)),
);

export const Sinh = analytic(
  "Sinh",
  ir.sinh,
  times((x) => apply("Cosh", x)),
);
export const Cosh = analytic(
  "Cosh",
  ir.cosh,
  times((x) => apply("Sinh", x)),
);
export const Asinh = analytic(
  "Asinh",
  ir.asinh,
  fromOutput((dy, y) => div(dy, apply("Cosh", y))),
);
export const Acosh = analytic(
  "Acosh",
  ir.acosh,
  fromOutput((dy, y) => div(dy, apply("Sinh", y))),
);
export const Atanh = analytic("Atanh", ir.atanh, over(oneMinusSquare));

const gaussian = (height: number) => times((x) => mul(apply("Exp", neg(square(x))), height));

export const Erf = unary("Erf", FLOAT_TYPES, ir.erf, gaussian(ir.ERF_SLOPE));
export const Erfc = unary("Erfc", FLOAT_TYPES, ir.erfc, gaussian(-ir.ERF_SLOPE));

export const Atan2 = pointwise("Atan2", {
  inputs: { y: "T", x: "T" },
  outputs: { z: "T" },
  attrs: { T: attr.type(FLOAT_TYPES) },
  formula: ({ y, x }) => ir.atan2(y, x),
  gradient(dz, { inputs: { y, x } }) {
    const scaled = () => div(dz, add(square(x), square(y)));
    return { y: () => mul(x, scaled()), x: () => mul(neg(y), scaled()) };
  },
  saves: ["y", "x"],
});

// Each of the remaining ops has a second op for its gradient, which is `dy` times a function of the output `y`.

/** `curvature` gives the gradient with respect to `y`. */
function backward(
  name: string,
  formula: (y: ir.Scalar, dy: ir.Scalar) => ir.Scalar,
  curvature: (upstream: Tensor, y: Tensor, dy: Tensor) => Tensor,
) {
  return pointwise(name, {
    inputs: { y: "T", dy: "T" },
    outputs: { z: "T" },
    attrs: { T: attr.type(INEXACT_TYPES) },
    isSameShape: true,
    formula: ({ y, dy }) => formula(y, dy),
    gradient: (dz, { inputs: { y, dy } }) => ({
      y: () => curvature(dz, conjugate(y), dy),
      dy: () => invoke(name, { y: conjugate(y), dy: dz }),
    }),
    saves: ["y", "dy"],
  });
}

export const Tanh = analytic(
  "Tanh",
  ir.tanh,
  fromOutput((dy, y) => invoke("TanhGrad", { y, dy })),
);
export const TanhGrad = backward(
  "TanhGrad",
  (y, dy) => dy.mul(y.like(1).sub(y.mul(y))),
  (dz, y, dy) => mul(mul(mul(dz, -2), conjugate(dy)), y),
);

export const Sigmoid = analytic(
  "Sigmoid",
  ir.sigmoid,
  fromOutput((dy, y) => invoke("SigmoidGrad", { y, dy })),
);
export const SigmoidGrad = backward(
  "SigmoidGrad",
  (y, dy) => dy.mul(y).mul(y.like(1).sub(y)),
  (dz, y, dy) => mul(mul(dz, conjugate(dy)), sub(1, mul(y, 2))),
);

/** Unlike the two above, the gradient ops of powers conjugate `y` themselves. */
function throughOp(name: string): Derivative {
  return { saves: ["y"], rule: (dy, _, y) => invoke(name, { y, dy }) };
}

/** `dy * slope(y)`, but zero where `dy` is, even at a pole. */
function unlessZero(slope: Formula): (y: ir.Scalar, dy: ir.Scalar) => ir.Scalar {
  return (y, dy) => dy.equal(0).select(0, dy.mul(slope(y.conjugate())));
}

const reciprocal: Formula = (x) => x.like(1).div(x);

export const Sqrt = analytic("Sqrt", ir.sqrt, throughOp("SqrtGrad"));
export const SqrtGrad = backward(
  "SqrtGrad",
  unlessZero((y) => y.like(0.5).div(y)),
  (dz, y, dy) => div(div(mul(mul(conjugate(dz), -0.5), dy), y), y),
);

export const Rsqrt = analytic("Rsqrt", (x) => reciprocal(ir.sqrt(x)), throughOp("RsqrtGrad"));
export const RsqrtGrad = backward(
  "RsqrtGrad",
  unlessZero((y) => y.mul(-0.5).mul(y).mul(y)),
  (dz, y, dy) => mul(mul(mul(conjugate(dz), -1.5), dy), square(y)),
);

function reciprocalBackward(name: string) {
  return backward(
    name,
    unlessZero((y) => y.mul(y).neg()),
    (dz, y, dy) => mul(mul(mul(conjugate(dz), -2), dy), y),
  );
}

export const Reciprocal = analytic("Reciprocal", reciprocal, throughOp("ReciprocalGrad"));
export const ReciprocalGrad = reciprocalBackward("ReciprocalGrad");
export const Inv = analytic("Inv", reciprocal, throughOp("InvGrad"));
export const InvGrad = reciprocalBackward("InvGrad");
