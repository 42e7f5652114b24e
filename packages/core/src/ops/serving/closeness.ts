import { map } from "../../ir/index.ts";
import { FLOAT_TYPES, mergeShapes } from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";

export const ApproximateEqual = defineOp("ApproximateEqual", {
  inputs: { x: "T", y: "T" },
  outputs: { z: "bool" },
  attrs: { T: attr.type(FLOAT_TYPES), tolerance: attr.float(1e-5) },
  shape: ({ x, y }) => mergeShapes(x.shape, y.shape, "x and y"),
  lower: ({ x, y }, { tolerance }) => map("bool", [x, y], (a, b) => a.sub(b).abs().lessEqual(tolerance)),
  gradient: null,
});
