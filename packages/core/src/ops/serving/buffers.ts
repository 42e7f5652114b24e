// Ops that manage or watch TensorFlow's buffers. Values are immutable here, so most of them change nothing.
import { fill } from "../../ir/index.ts";
import type { TensorInfo } from "../../table/index.ts";
import { mergeShapes, StatusError, withRankAtLeast } from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { invoke, shapeOf, type Tensor } from "../emit.ts";
import { ANY_TYPE, joinShapes, shapeValue, vectorLength } from "../movement/arguments.ts";

const IDENTITY = {
  inputs: { input: "T" },
  outputs: { output: "T" },
  attrs: { T: ANY_TYPE },
  shape: ({ input }: { input: TensorInfo }) => input.shape,
  isAlias: true,
  gradient: (dy: Tensor) => ({ input: () => dy }),
  saves: [],
} as const;

export const GuaranteeConst = defineOp("GuaranteeConst", IDENTITY);

/** It reports to no debugger, whatever `debug_urls` names. */
export const DebugIdentity = defineOp("DebugIdentity", {
  ...IDENTITY,
  attrs: {
    T: ANY_TYPE,
    device_name: attr.string(""),
    tensor_name: attr.string(""),
    debug_urls: attr.strings([]),
    gated_grpc: attr.bool(false),
  },
});

export const PreventGradient = defineOp("PreventGradient", {
  ...IDENTITY,
  attrs: { T: ANY_TYPE, message: attr.string("") },
  gradient(_, { attrs }): never {
    throw new StatusError("NOT_FOUND", `PreventGradient forbids this gradient: ${attrs.message}`);
  },
});

export const DeepCopy = defineOp("DeepCopy", {
  ...IDENTITY,
  inputs: { x: "T" },
  outputs: { y: "T" },
  shape: ({ x }) => x.shape,
  gradient: (dy) => ({ x: () => dy }),
});

/** Always zeros. */
export const Empty = defineOp("Empty", {
  inputs: { shape: "int32" },
  outputs: { output: "dtype" },
  attrs: { dtype: ANY_TYPE, init: attr.bool(false) },
  constants: ["shape"],
  shape: ({ shape }) => shapeValue(shape, "shape"),
  lower: (_, { dtype }, shape) => fill(shape, dtype, dtype === "string" ? "" : 0),
});

/** The result is TensorFlow's, but `x` itself keeps its value. */
function defineRowUpdate(name: string, scatter: string) {
  return defineOp(name, {
    inputs: { x: "T", i: "int32", v: "T" },
    outputs: { y: "T" },
    attrs: { T: ANY_TYPE },
    shape({ x, i, v }) {
      const row = withRankAtLeast(x.shape, 1, "x")?.slice(1);
      mergeShapes(v.shape, joinShapes([vectorLength(i, "i")], row), "v and the chosen rows of x");
      return x.shape;
    },
    isTransparent: true,
    run({ x, i, v }) {
      const rows = invoke("FloorMod", { x: i, y: invoke("GatherV2", { params: shapeOf(x), indices: 0, axis: 0 }) });
      return invoke(scatter, { tensor: x, indices: invoke("ExpandDims", { input: rows, axis: 1 }), updates: v });
    },
  });
}

export const InplaceUpdate = defineRowUpdate("InplaceUpdate", "TensorScatterUpdate");
export const InplaceAdd = defineRowUpdate("InplaceAdd", "TensorScatterAdd");
export const InplaceSub = defineRowUpdate("InplaceSub", "TensorScatterSub");
