// Ops that give their input's elements back, perhaps under a new shape.
import { ensure, formatShape, mergeShapes, normalizeAxis, UNKNOWN } from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { reshapeLike } from "../emit.ts";
import { ANY_TYPE, axisValue, INDEX_TYPE_OR_INT32, listLength, shapeOfRank } from "./arguments.ts";
import { completeShape } from "./completed-shape.ts";

function identityOp(name: string, isDifferentiable = true) {
  return defineOp(name, {
    inputs: { input: "T" },
    outputs: { output: "T" },
    attrs: { T: ANY_TYPE },
    shape: ({ input }) => input.shape,
    isAlias: true,
    gradient: isDifferentiable ? (dy) => ({ input: () => dy }) : null,
    saves: [],
  });
}

export const Identity = identityOp("Identity");
export const Snapshot = identityOp("Snapshot");
export const StopGradient = identityOp("StopGradient", false);

export const IdentityN = defineOp("IdentityN", {
  inputs: { input: "...T" },
  outputs: { output: "...T" },
  attrs: { T: attr.types(undefined, 1) },
  shape: ({ input }) => input.map(({ shape }) => shape),
  isAlias: true,
  gradient: (dy) => ({ input: () => dy }),
  saves: [],
});

export const EnsureShape = defineOp("EnsureShape", {
  inputs: { input: "T" },
  outputs: { output: "T" },
  attrs: { shape: attr.shape(), T: ANY_TYPE },
  shape: ({ input }, { shape }) => mergeShapes(input.shape, shape, "input and the attr shape"),
  isAlias: true,
  gradient: (dy) => ({ input: () => dy }),
  saves: [],
});

export const PlaceholderWithDefault = defineOp("PlaceholderWithDefault", {
  inputs: { input: "dtype" },
  outputs: { output: "dtype" },
  attrs: { dtype: ANY_TYPE, shape: attr.shape() },
  shape: ({ input }) => input.shape,
  isAlias: true,
  gradient: (dy) => ({ input: () => dy }),
  saves: [],
});

export const Reshape = defineOp("Reshape", {
  inputs: { tensor: "T", shape: "Tshape" },
  outputs: { output: "T" },
  attrs: { T: ANY_TYPE, Tshape: INDEX_TYPE_OR_INT32 },
  constants: ["shape"],
  shape({ tensor, shape }) {
    const rank = listLength(shape, "shape");
    return shape.values ? completeShape(tensor.shape, shape.values, "shape") : shapeOfRank(rank);
  },
  isAlias: true,
  gradient: (dy, { inputs }) => ({ tensor: () => reshapeLike(dy, inputs.tensor) }),
  saves: [],
});

export const ExpandDims = defineOp("ExpandDims", {
  inputs: { input: "T", axis: "Tdim" },
  outputs: { output: "T" },
  attrs: { T: ANY_TYPE, Tdim: INDEX_TYPE_OR_INT32 },
  constants: ["axis"],
  shape({ input: { shape }, axis }) {
    if (shape === null) return null;
    const position = axisValue(axis, shape.length + 1);
    return position === undefined ? shapeOfRank(shape.length + 1) : shape.toSpliced(position, 0, 1);
  },
  isAlias: true,
  gradient: (dy, { inputs }) => ({ input: () => reshapeLike(dy, inputs.input) }),
  saves: [],
});

export const Squeeze = defineOp("Squeeze", {
  inputs: { input: "T" },
  outputs: { output: "T" },
  attrs: { T: ANY_TYPE, axis: attr.ints([], 0) },
  shape({ input: { shape } }, { axis }) {
    if (shape === null) return null;
    if (axis.length === 0) return shape.includes(UNKNOWN) ? null : shape.filter((size) => size !== 1);
    const dropped = axis.map((each) => normalizeAxis(each, shape.length));
    ensure(
      dropped.every((each) => shape[each] === 1 || shape[each] === UNKNOWN),
      () => `input has shape ${formatShape(shape)}, but must have size 1 along axis [${axis}]`,
    );
    return shape.filter((_, each) => !dropped.includes(each));
  },
  isAlias: true,
  gradient: (dy, { inputs }) => ({ input: () => reshapeLike(dy, inputs.input) }),
  saves: [],
});
