// Every op, under its TensorFlow name. Nothing else is exported here: `tf.raw` is derived from this list.

export * from "./matmul/einsum.ts";
export * from "./matmul/products.ts";
export * from "./nn/bias.ts";
export * from "./nn/softmax.ts";
export * from "./reduce/reductions.ts";
export * from "./state/variables.ts";
