// A library of one op, whose result tells which kernel ran.
import { defineOp } from "/library/extend.js";

export const marked = defineOp("Marked", {
  inputs: { x: "float32" },
  outputs: { y: "float32" },
  shape: ({ x }) => x.shape,
  wgsl: "fn element(i: u32) { y[i] = 10 * x[i]; }",
  cpu: ({ x }) => x.data.map((value) => 100 * value),
});
