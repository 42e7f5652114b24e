// Ops that give their input's elements back, perhaps under a new shape.
import {
  ensure,
  formatShape,
  mergeShapes,
  normalizeAxis,
  type PartialShape,
  partialSizeOf,
  type Shape,
  sizeOf,
  UNKNOWN,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { reshapeLike } from "../emit.ts";
import { ANY_TYPE, axisValue, INDEX_TYPE_OR_INT32, listLength, shapeOfRank } from "./arguments.ts";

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
  gradient: (dy, { isConnected }) => ({ input: () => dy.map((each, index) => (isConnected[index] ? each : null)) }),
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

/** `target` with its one `-1`, if any, worked out from the elements of `source`. */
function completeShape(source: PartialShape, target: Shape): Shape {
  const given = target.filter((size) => size !== UNKNOWN);
  ensure(
    given.length >= target.length - 1 && given.every((size) => size >= 0),
    () => `shape is [${target}], but may have only one negative entry, which must be -1`,
  );
  if (partialSizeOf(source) === UNKNOWN || source === null) return target;
  // Zeros on both sides cancel, so [0, 6] can become [0, -1].
  const count = (shape: Shape) => sizeOf(given.includes(0) ? shape.filter((size) => size !== 0) : shape);
  const missing = Math.floor(count(source) / count(given));
  const result = target.map((size) => (size === UNKNOWN ? missing : size));
  ensure(
    sizeOf(result) === sizeOf(source) && (given.length === target.length || count(source) % count(given) === 0),
    () => `tensor has shape ${formatShape(source)}, whose ${sizeOf(source)} elements do not fit shape [${target}]`,
  );
  return result;
}

export const Reshape = defineOp("Reshape", {
  inputs: { tensor: "T", shape: "Tshape" },
  outputs: { output: "T" },
  attrs: { T: ANY_TYPE, Tshape: INDEX_TYPE_OR_INT32 },
  constants: ["shape"],
  shape({ tensor, shape }) {
    const rank = listLength(shape, "shape");
    return shape.values ? completeShape(tensor.shape, shape.values) : shapeOfRank(rank);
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
