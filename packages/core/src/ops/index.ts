// Every op, under its TensorFlow name. Nothing else is exported here: `tf.raw` is derived from this list.
export * from "./state/variables.ts";
