import { fill } from "../../ir/index.ts";
import type { TensorInfo, ValueCheck } from "../../table/index.ts";
import {
  type DType,
  isInteger,
  mergeShapes,
  NUMBER_TYPES,
  type PartialShape,
  REAL_TYPES,
  withRankAtLeast,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { cast, div, invoke, mul, neg, type Tensor, zerosShapedLike } from "../emit.ts";
import { ANY_TYPE, INDEX_TYPE, joinShapes, shapeValue, vectorLength } from "../movement/arguments.ts";
import {
  addressCheck,
  addressedShape,
  BAD_INDICES_POLICY,
  type Combination,
  indexCheck,
  scatterSlices,
} from "./addressing.ts";

function scatteredShape(target: PartialShape, indices: TensorInfo, updates: TensorInfo): PartialShape {
  const addressed = addressedShape(withRankAtLeast(target, 1, "the result"), indices);
  mergeShapes(updates.shape, addressed, "updates and the slices that indices selects");
  return target;
}

function gatherAt(params: Tensor, indices: Tensor, bad_indices_policy: string): Tensor {
  return invoke("GatherNd", {
    params,
    indices: indices.dtype === "uint16" ? cast(indices, "int32") : indices,
    bad_indices_policy,
  });
}

export const ScatterNd = defineOp("ScatterNd", {
  inputs: { indices: "Tindices", updates: "T", shape: "Tindices" },
  outputs: { output: "T" },
  attrs: { T: ANY_TYPE, Tindices: attr.type(["int16", "int32", "int64"]), bad_indices_policy: BAD_INDICES_POLICY },
  constants: ["shape"],
  shape({ indices, updates, shape }) {
    vectorLength(shape, "shape");
    return scatteredShape(shapeValue(shape, "shape"), indices, updates);
  },
  lower: ({ indices, updates }, { T }, shape) => scatterSlices(fill(shape, T, 0), indices, updates, "sum"),
  check: ({ indices }, { bad_indices_policy }, shape) => addressCheck(indices, shape, bad_indices_policy),
  gradient: (dy, { inputs, attrs }) => ({ updates: () => gatherAt(dy, inputs.indices, attrs.bad_indices_policy) }),
  saves: ["indices"],
});

type ScatterInputs = Readonly<Record<"tensor" | "indices" | "updates", Tensor>>;

/** Everything that equals the extreme of its cell gets an equal part of the gradient. */
function extremeGradient(dy: Tensor, inputs: ScatterInputs, output: Tensor, bad_indices_policy: string) {
  const { indices } = inputs;
  const matches = (x: Tensor, y: Tensor) => cast(invoke("Equal", { x, y }), dy.dtype);
  const tensor = matches(inputs.tensor, output);
  const updates = matches(inputs.updates, gatherAt(output, indices, bad_indices_policy));
  const share = div(dy, invoke("TensorScatterAdd", { tensor, indices, updates, bad_indices_policy }));
  return {
    tensor: () => mul(share, tensor),
    updates: () => mul(gatherAt(share, indices, bad_indices_policy), updates),
  };
}

function tensorScatterOp(name: string, combination: Combination, dtypes?: readonly DType[]) {
  const isExtreme = combination === "max" || combination === "min";
  const Tindices = combination === "replace" ? attr.type(["int16", "int32", "int64", "uint16"]) : INDEX_TYPE;
  return defineOp(name, {
    inputs: { tensor: "T", indices: "Tindices", updates: "T" },
    outputs: { output: "T" },
    attrs: { T: attr.type(dtypes), Tindices, bad_indices_policy: BAD_INDICES_POLICY },
    shape: ({ tensor, indices, updates }) => scatteredShape(tensor.shape, indices, updates),
    lower: ({ tensor, indices, updates }) =>
      isExtreme
        ? scatterSlices(tensor.stored(), indices, updates.stored(), combination)
        : scatterSlices(tensor, indices, updates, combination),
    check: ({ indices }, { bad_indices_policy }, shape) => addressCheck(indices, shape, bad_indices_policy),
    gradient(dy, { inputs, output, attrs: { bad_indices_policy } }) {
      if (isExtreme) return extremeGradient(dy, inputs, output, bad_indices_policy);
      const { indices } = inputs;
      return {
        tensor() {
          if (combination !== "replace") return dy;
          return invoke(name, { tensor: dy, indices, updates: zerosShapedLike(inputs.updates), bad_indices_policy });
        },
        updates() {
          const gathered = gatherAt(dy, indices, bad_indices_policy);
          return combination === "subtract" ? neg(gathered) : gathered;
        },
      };
    },
    saves: isExtreme ? undefined : ["indices"],
  });
}

export const TensorScatterUpdate = tensorScatterOp("TensorScatterUpdate", "replace");
export const TensorScatterAdd = tensorScatterOp("TensorScatterAdd", "sum");
export const TensorScatterSub = tensorScatterOp("TensorScatterSub", "subtract", NUMBER_TYPES);
export const TensorScatterMax = tensorScatterOp("TensorScatterMax", "max", [...REAL_TYPES, "bool"]);
export const TensorScatterMin = tensorScatterOp("TensorScatterMin", "min", [...REAL_TYPES, "bool"]);

function resourceScatterNdOp(name: string, combination: Combination, dtypes?: readonly DType[]) {
  return defineOp(name, {
    inputs: { ref: "resource", indices: "Tindices", updates: "T" },
    outputs: {},
    attrs: {
      T: attr.type(dtypes),
      Tindices: INDEX_TYPE,
      use_locking: attr.bool(true),
      bad_indices_policy: BAD_INDICES_POLICY,
    },
    updates: ["ref"],
    shape({ ref, indices, updates }) {
      scatteredShape(ref.shape, indices, updates);
      return [];
    },
    lower: ({ ref, indices, updates }) => [scatterSlices(ref, indices, updates, combination)],
    check: ({ ref, indices }, { bad_indices_policy }) => addressCheck(indices, ref.shape, bad_indices_policy),
  });
}

export const ResourceScatterNdUpdate = resourceScatterNdOp("ResourceScatterNdUpdate", "replace");
export const ResourceScatterNdAdd = resourceScatterNdOp("ResourceScatterNdAdd", "sum", NUMBER_TYPES);
export const ResourceScatterNdSub = resourceScatterNdOp("ResourceScatterNdSub", "subtract", NUMBER_TYPES);
export const ResourceScatterNdMax = resourceScatterNdOp("ResourceScatterNdMax", "max", REAL_TYPES);
export const ResourceScatterNdMin = resourceScatterNdOp("ResourceScatterNdMin", "min", REAL_TYPES);

/** These address rows, and take a scalar as the update of every element. */
function resourceScatterOp(name: string, combination: Combination, dtypes?: readonly DType[]) {
  return defineOp(name, {
    inputs: { resource: "resource", indices: "Tindices", updates: "dtype" },
    outputs: {},
    attrs: { dtype: attr.type(dtypes), Tindices: INDEX_TYPE },
    updates: ["resource"],
    shape({ resource, indices, updates }) {
      const rows = joinShapes(indices.shape, withRankAtLeast(resource.shape, 1, "the variable")?.slice(1));
      if (updates.shape?.length !== 0) mergeShapes(updates.shape, rows, "updates and the rows that indices selects");
      return [];
    },
    lower: ({ resource, indices, updates }) => [
      scatterSlices(resource, indices.reshape([indices.size, 1]), updates, combination),
    ],
    check({ resource, indices, updates }, { dtype }) {
      const inRange = indexCheck(indices, resource.shape[0]);
      if (combination !== "divide" || !isInteger(dtype)) return inRange;
      const isNotZero: ValueCheck = {
        extents: updates.shape,
        test: (at) => ({ isValid: updates.at(at).notEqual(0) }),
        message: "updates holds 0, but an integer divisor must not",
      };
      return [inRange, isNotZero];
    },
  });
}

export const ResourceScatterUpdate = resourceScatterOp("ResourceScatterUpdate", "replace");
export const ResourceScatterAdd = resourceScatterOp("ResourceScatterAdd", "sum", NUMBER_TYPES);
export const ResourceScatterSub = resourceScatterOp("ResourceScatterSub", "subtract", NUMBER_TYPES);
export const ResourceScatterMul = resourceScatterOp("ResourceScatterMul", "product", REAL_TYPES);
export const ResourceScatterDiv = resourceScatterOp("ResourceScatterDiv", "divide", REAL_TYPES);
export const ResourceScatterMax = resourceScatterOp("ResourceScatterMax", "max", REAL_TYPES);
export const ResourceScatterMin = resourceScatterOp("ResourceScatterMin", "min", REAL_TYPES);
