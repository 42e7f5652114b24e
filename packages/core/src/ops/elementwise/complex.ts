import { argument, modulus, Scalar } from "../../ir/index.ts";
import { COMPLEX_TYPES, type DType, ensure, storageTypeOf } from "../../tensor/index.ts";
import { attr } from "../define.ts";
import { conjugate, div, invoke, mul, type Operand, type Tensor } from "../emit.ts";
import { pointwise } from "../pointwise.ts";

const PART_TYPES: readonly DType[] = ["float32", "float64"];

function ensureSamePrecision({ T, Tout }: { T: DType; Tout: DType }): void {
  const expected = [...PART_TYPES, ...COMPLEX_TYPES].find(
    (dtype) => dtype !== T && storageTypeOf(dtype) === storageTypeOf(T),
  );
  ensure(Tout === expected, () => `attr Tout is ${Tout}, but must be ${expected} for an input of ${T}`);
}

const complex = (real: Operand, imag: Operand, Tout: DType) => invoke("Complex", { real, imag, Tout });
const part = (name: string, input: Tensor) => invoke(name, { input, Tout: storageTypeOf(input.dtype) });

export const Complex = pointwise("Complex", {
  inputs: { real: "T", imag: "T" },
  outputs: { out: "Tout" },
  attrs: { T: attr.type(PART_TYPES, "float32"), Tout: attr.type(COMPLEX_TYPES, "complex64") },
  checkAttrs: ensureSamePrecision,
  formula: ({ real, imag }) => Scalar.complex(real, imag),
  gradient: (dz) => ({ real: () => part("Real", dz), imag: () => part("Imag", dz) }),
  saves: [],
});

const TO_REAL = {
  attrs: { T: attr.type(COMPLEX_TYPES, "complex64"), Tout: attr.type(PART_TYPES, "float32") },
  checkAttrs: ensureSamePrecision,
};

function toReal(
  name: string,
  formula: (z: Scalar) => Scalar,
  saves: readonly "input"[],
  rule: (upstream: Tensor, input: Tensor) => Tensor,
) {
  return pointwise(name, {
    ...TO_REAL,
    inputs: { input: "T" },
    outputs: { output: "Tout" },
    formula: ({ input }) => formula(input),
    gradient: (dy, { inputs: { input } }) => ({ input: () => rule(dy, input) }),
    saves,
  });
}

export const Real = toReal(
  "Real",
  (z) => z.real,
  [],
  (dy, z) => complex(dy, 0, z.dtype),
);
export const Imag = toReal(
  "Imag",
  (z) => z.imaginary,
  [],
  (dy, z) => complex(0, dy, z.dtype),
);
export const Angle = toReal("Angle", argument, ["input"], (dy, z) => div(complex(0, dy, z.dtype), conjugate(z)));

export const ComplexAbs = pointwise("ComplexAbs", {
  ...TO_REAL,
  inputs: { x: "T" },
  outputs: { y: "Tout" },
  formula: ({ x }) => modulus(x),
  gradient: (dy, { inputs: { x }, output }) => ({
    x: () => invoke("DivNoNan", { x: mul(complex(dy, 0, x.dtype), x), y: complex(output, 0, x.dtype) }),
  }),
});

export const Conj = pointwise("Conj", {
  inputs: { input: "T" },
  outputs: { output: "T" },
  attrs: { T: attr.type(COMPLEX_TYPES, "complex64") },
  formula: ({ input }) => input.conjugate(),
  gradient: (dy) => ({ input: () => conjugate(dy) }),
  saves: [],
});
