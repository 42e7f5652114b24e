// What TensorFlow.js and eagerflow share: the same spelling, so the same program.
import type * as tfjs from "@tensorflow/tfjs";
import type { Rank, Scalar, Tensor, Tensor4D } from "@tensorflow/tfjs";
import type { HostArray } from "../arrays.ts";
import { mapValues } from "../records.ts";
import type { Workload } from "../workloads/index.ts";
import { LEARNING_RATE, type Ops } from "../workloads/program.ts";
import type { HostArrays, Runner } from "./engine.ts";

export type Tf = typeof tfjs;
export type Step = (...feed: Tensor[]) => Tensor;
export type Product = (a: Tensor, b: Tensor, transposeB: boolean) => Tensor;

export function tfOps(
  tf: Tf,
  product: Product = (a, b, transposeB) => tf.matMul(a, b, false, transposeB),
): Ops<Tensor> {
  return {
    add: (a, b) => tf.add(a, b),
    sub: (a, b) => tf.sub(a, b),
    mul: (a, b) => tf.mul(a, b),
    abs: (x) => tf.abs(x),
    relu: (x) => tf.relu(x),
    sqrt: (x) => tf.sqrt(x),
    tanh: (x) => tf.tanh(x),
    sigmoid: (x) => tf.sigmoid(x),
    gelu: (x) => tf.mul(tf.mul(x, 0.5), tf.add(tf.erf(tf.mul(x, Math.SQRT1_2)), 1)),
    softmax: (x) => tf.softmax(x),
    sum: (x, axis) => tf.sum(x, axis),
    transpose: (x, order) => tf.transpose(x, order),
    split: (x, parts, axis) => tf.split(x, parts, axis),
    matMul: (a, b) => product(a, b, false),
    dense: (a, b, bias, activation) => tf.fused.matMul({ a, b, bias, activation }),
    conv(x, filter, bias, { stride, activation, groups }) {
      const convolve = groups > 1 ? tf.fused.depthwiseConv2d : tf.fused.conv2d;
      return convolve({ x: x as Tensor4D, filter: filter as Tensor4D, bias, strides: stride, pad: "same", activation });
    },
    maxPool: (x) => tf.maxPool(x as Tensor4D, 2, 2, "valid"),
    globalMean: (x) => tf.mean(x, [1, 2]),
    flatten: (x) => tf.reshape(x, [x.shape[0], -1]),
    layerNorm(x, gamma, beta) {
      const centred = tf.sub(x, tf.mean(x, -1, true));
      const scale = tf.rsqrt(tf.add(tf.mean(tf.square(centred), -1, true), 1e-5));
      return tf.add(tf.mul(tf.mul(centred, scale), gamma), beta);
    },
    attention(query, key, value, { batch, length, heads, depth }) {
      const byHead = (x: Tensor) => tf.transpose(tf.reshape(x, [batch, length, heads, depth]), [0, 2, 1, 3]);
      const weights = tf.softmax(product(byHead(tf.mul(query, depth ** -0.5)), byHead(key), true));
      const mixed = tf.transpose(product(weights, byHead(value), false), [0, 2, 1, 3]);
      return tf.reshape(mixed, [batch * length, heads * depth]);
    },
    crossEntropy: (labels, logits) => tf.losses.softmaxCrossEntropy(labels, logits),
  };
}

export function tfRunner(
  tf: Tf,
  ops: Ops<Tensor>,
  workload: Workload,
  hostParameters: HostArrays,
  compile = (step: Step) => step,
): Runner<Tensor[], Tensor> {
  const toTensor = ({ values, shape }: HostArray) => tf.tensor<Rank>(values, shape, "float32");
  const toParameter = (array: HostArray) => (workload.trains ? tf.variable(toTensor(array)) : toTensor(array));
  const parameters = mapValues(hostParameters, toParameter);
  const optimizer = workload.trains ? tf.train.adam(LEARNING_RATE, 0.9, 0.999, 1e-7) : undefined;
  const names = Object.keys(workload.inputs);
  const step = compile((...feed) => {
    const forward = () => workload.run(ops, Object.fromEntries(names.map((name, i) => [name, feed[i]])), parameters);
    return optimizer ? (optimizer.minimize(forward as () => Scalar, true) as Scalar) : forward();
  });
  return {
    upload: (inputs) => names.map((name) => toTensor(inputs[name])),
    step: (feed) => tf.tidy(() => step(...feed)),
    read: (result) => result.data<"float32">(),
    async readOne(result) {
      const begin = result.shape.map((extent) => extent - 1);
      const size = result.shape.map(() => 1);
      const last = tf.tidy(() => tf.slice(result, begin, size));
      const values = await last.data<"float32">();
      last.dispose();
      return values;
    },
    free: (result) => result.dispose(),
  };
}
