import { generate, isInf, type Scalar } from "../../ir/index.ts";
import { areCompatible, ensure, FLOAT_TYPES, formatShape } from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { invoke, where, zerosLike } from "../emit.ts";
import { commonShape, pointwise } from "../pointwise.ts";

export const SelectV2 = pointwise("SelectV2", {
  inputs: { condition: "bool", t: "T", e: "T" },
  outputs: { output: "T" },
  attrs: { T: attr.type() },
  formula: ({ condition, t, e }) => condition.select(t, e),
  gradient: (dy, { inputs: { condition } }) => ({ t: () => where(condition, dy, 0), e: () => where(condition, 0, dy) }),
  saves: ["condition"],
});

/** The condition picks whole tensors, rows or elements, by its rank. */
export const Select = defineOp("Select", {
  inputs: { condition: "bool", x: "T", y: "T" },
  outputs: { output: "T" },
  attrs: { T: attr.type() },
  shape({ condition: { shape: picks }, x, y }) {
    const shape = commonShape({ x, y }, true);
    const leading = picks !== null && picks.length <= 1 ? (shape?.slice(0, picks.length) ?? null) : shape;
    ensure(areCompatible(picks, leading), () => {
      const expected = `a scalar, or match the first dimension or all of x's shape, ${formatShape(shape)}`;
      return `condition has shape ${formatShape(picks)}, but must be ${expected}`;
    });
    return shape;
  },
  lower: ({ condition, x, y }, { T }) =>
    generate(x.shape, T, (at) => condition.at(at.slice(0, condition.rank)).select(x.at(at), y.at(at))),
  gradient: (dy, { inputs: { condition } }) => ({
    x: () => invoke("Select", { condition, x: dy, y: zerosLike(dy) }),
    y: () => invoke("Select", { condition, x: zerosLike(dy), y: dy }),
  }),
  saves: ["condition"],
});

export const CheckNumerics = defineOp("CheckNumerics", {
  inputs: { tensor: "T" },
  outputs: { output: "T" },
  attrs: { T: attr.type(FLOAT_TYPES), message: attr.string() },
  shape: ({ tensor }) => tensor.shape,
  lower: ({ tensor }) => tensor,
  check({ tensor }, { message }) {
    const forbid = (kind: string, isOfKind: (x: Scalar) => Scalar) => ({
      extents: tensor.shape,
      test: (at: Scalar[]) => ({ isValid: isOfKind(tensor.at(at)).not() }),
      message: `${message} : Tensor had ${kind} values`,
    });
    return [forbid("NaN", (x) => x.isNaN()), forbid("Inf", isInf)];
  },
  gradient: (dy, { attrs }) => ({
    tensor: () => invoke("CheckNumerics", { tensor: dy, message: `The gradient is not finite. ${attrs.message}` }),
  }),
  saves: [],
});
