// A small TensorFlow.js graph model, with quantised weights and a fused op.
import { constant, FLOAT, INT64, node, placeholder, text } from "./nodes.ts";

export const strings = (...items: string[]) => ({ list: { s: items.map(text) } });

export const DENSE = [
  placeholder("x"),
  ...["kernel", "bias", "slope"].map((name) => constant(name, FLOAT)),
  node("dense", "_FusedMatMul", ["x", "kernel", "bias", "slope"], { T: FLOAT, fused_ops: strings("BiasAdd", "Prelu") }),
  constant("axis", INT64),
  node("best", "ArgMax", ["dense", "axis"], { T: FLOAT, Tidx: INT64, output_type: INT64 }),
];

export const WEIGHTS = [
  // [[-1, 0], [0.5, 1]]
  {
    name: "kernel",
    shape: [2, 2],
    dtype: "float32",
    quantization: { dtype: "uint8", scale: 0.5, min: -1 },
    data: Uint8Array.of(0, 2, 3, 4),
  },
  // [1, -2]
  {
    name: "bias",
    shape: [2],
    dtype: "float32",
    quantization: { dtype: "float16" },
    data: Uint16Array.of(0x3c00, 0xc000),
  },
  { name: "slope", shape: [2], dtype: "float32", data: Float32Array.of(0.25, 0.5) },
  { name: "axis", shape: [], dtype: "int32", data: Int32Array.of(1) },
];
