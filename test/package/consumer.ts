// Compiled against the installed package. Each expected error shows that a type is really there, and is not `any`.
import * as tf from "eagerflow";
import { TF_GetCode, TF_NewStatus, TF_OK } from "eagerflow/capi";
import { attr, defineOp } from "eagerflow/extend";

await tf.init({ device: "CPU" });
using matrix = tf.tensor([1, 2, 3, 4], [2, 2]);
const product: tf.Tensor = tf.raw.MatMul({ a: matrix, b: matrix.relu(), transpose_b: true });
export const shape: readonly number[] = product.shape;
export const ported: tf.Tensor2D = matrix
  .variable()
  .add(1)
  .as2D(4, 1)
  .concat([matrix.reshape([4, 1])], 1);
export const values: number[] = Array.from(await product.data()).concat(Array.from(product.dataSync()));
export const isOk: boolean = TF_GetCode(TF_NewStatus()) === TF_OK;

// @ts-expect-error: MatMul has no such attr.
tf.raw.MatMul({ a: matrix, b: matrix, transposed: true });
// @ts-expect-error: a tensor has no such method.
matrix.rellu();
// @ts-expect-error: a status is required.
TF_GetCode();

const scale = defineOp("Scale", {
  inputs: { x: "float32" },
  outputs: { y: "float32" },
  attrs: { by: attr.float() },
  shape: ({ x }) => x.shape,
  cpu: ({ x }, { by }) => x.data.map((value) => value * by),
});
export const scaled: tf.Tensor = scale({ x: matrix, by: 2 });
// @ts-expect-error: `by` has no default.
scale({ x: matrix });
