// Every op, under its TensorFlow name. Nothing else is exported here: `tf.raw` is derived from this list.

export * from "./compare/conversion.ts";
export * from "./compare/fake-quantization.ts";
export * from "./compare/predicates.ts";
export * from "./compare/selection.ts";
export * from "./elementwise/arithmetic.ts";
export * from "./elementwise/bitwise.ts";
export * from "./elementwise/complex.ts";
export * from "./elementwise/division.ts";
export * from "./elementwise/transcendental.ts";
export * from "./matmul/einsum.ts";
export * from "./matmul/products.ts";
export * from "./nn/activations.ts";
export * from "./nn/bias.ts";
export * from "./nn/softmax.ts";
export * from "./reduce/reductions.ts";
export * from "./state/variables.ts";
