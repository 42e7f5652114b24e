import type * as jaxJs from "@jax-js/jax";
import type { Array as JaxArray } from "@jax-js/jax";
import type { HostArray } from "../arrays.ts";
import { readBuffer } from "../gpu.ts";
import { mapValues } from "../records.ts";
import type { Workload } from "../workloads/index.ts";
import { type Activation, LEARNING_RATE, type Ops } from "../workloads/program.ts";
import type { Engine, HostArrays, Runner } from "./engine.ts";
import { type JaxArrays, withOwnership } from "./ownership.ts";

type Jax = typeof jaxJs;
type Forward = (parameters: JaxArrays, inputs: JaxArrays) => JaxArray;
type Step = (feed: JaxArrays) => JaxArray;

const refs = (arrays: JaxArrays): JaxArrays => mapValues(arrays, (array) => array.ref);

function jaxOps({ numpy: np, nn, lax }: Jax): Ops<JaxArray> {
  const activate = (x: JaxArray, activation: Activation) => (activation === "linear" ? x : nn[activation](x));
  return {
    add: np.add,
    sub: np.subtract,
    mul: np.multiply,
    abs: np.abs,
    relu: nn.relu,
    sqrt: np.sqrt,
    tanh: np.tanh,
    sigmoid: nn.sigmoid,
    gelu: (x) => nn.gelu(x, { approximate: false }),
    softmax: nn.softmax,
    sum: np.sum,
    transpose: np.transpose,
    split: np.split,
    matMul: np.matmul,
    dense: (x, weights, bias, activation) => activate(np.matmul(x, weights).add(bias), activation),
    conv(x, filter, bias, { stride, activation, groups, padding }) {
      const y = lax.convGeneralDilated(x, filter, [stride, stride], padding, { featureGroupCount: groups });
      return activate(y.add(bias.reshape([-1, 1, 1])), activation);
    },
    maxPool: (x) => lax.reduceWindow(x, np.max, [2, 2], [2, 2]),
    globalMean: (x) => x.mean([2, 3]),
    flatten: (x) => x.transpose([0, 2, 3, 1]).reshape([x.shape[0], -1]),
    layerNorm: (x, gamma, beta) => nn.standardize(x, -1, { epsilon: 1e-5 }).mul(gamma).add(beta),
    attention(query, key, value, { batch, length, heads, depth }) {
      const byHead = (x: JaxArray) => x.reshape([batch, length, heads, depth]);
      return nn.dotProductAttention(byHead(query), byHead(key), byHead(value)).reshape([batch * length, heads * depth]);
    },
    crossEntropy: (labels, logits) => nn.logSoftmax(logits, -1).mul(labels).sum(-1).mean().neg(),
  };
}

type AdamState = Record<"parameters" | "mean" | "variance", JaxArrays>;

function trainingStep(
  { numpy: np, valueAndGrad, jit }: Jax,
  loss: Forward,
  initial: JaxArrays,
  compiles: boolean,
): Step {
  function adam({ parameters, mean, variance }: AdamState, inputs: JaxArrays, corrections: JaxArray) {
    const [value, gradients] = valueAndGrad(loss)(refs(parameters), inputs);
    const [rate, varianceScale] = np.split(corrections, 2).map((x) => x.reshape([]));
    const next: AdamState = { parameters: {}, mean: {}, variance: {} };
    for (const [name, gradient] of Object.entries(gradients)) {
      next.mean[name] = mean[name].mul(0.9).add(gradient.ref.mul(0.1));
      next.variance[name] = variance[name].mul(0.999).add(np.square(gradient).mul(0.001));
      const denominator = np.sqrt(next.variance[name].ref.mul(varianceScale.ref)).add(1e-7);
      next.parameters[name] = parameters[name].sub(next.mean[name].ref.mul(rate.ref).div(denominator));
    }
    rate.dispose();
    varianceScale.dispose();
    return { value, next };
  }
  const update = compiles ? jit(adam) : adam;
  const zeros = () => mapValues(initial, ({ shape }) => np.zeros(shape));
  let state: AdamState = { parameters: initial, mean: zeros(), variance: zeros() };
  let count = 0;
  return (feed) => {
    count++;
    // In a buffer, because jax-js bakes a plain number into the kernel, and would compile at every step.
    const corrections = np.array(Float32Array.of(LEARNING_RATE / (1 - 0.9 ** count), 1 / (1 - 0.999 ** count)));
    const { value, next } = update(state, refs(feed), corrections);
    state = next;
    return value;
  };
}

function inferenceStep(forward: Forward, parameters: JaxArrays, times: number): Step {
  return (feed) => {
    let x = forward(refs(parameters), refs(feed));
    for (let i = 1; i < times; i++) x = forward(refs(parameters), { x });
    return x;
  };
}

function jaxRunner(jax: Jax, workload: Workload, hostParameters: HostArrays, compiles: boolean) {
  const np = jax.numpy;
  const toArray = ({ values, shape }: HostArray) => np.array(values, { shape, dtype: np.float32 });
  const part = compiles ? workload.part : undefined;
  const forward = withOwnership({ ...workload, ...part }, jaxOps(jax));
  const parameters = mapValues(hostParameters, toArray);
  return {
    upload: (inputs) => mapValues(inputs, toArray),
    step: workload.trains
      ? trainingStep(jax, forward, parameters, compiles)
      : inferenceStep(compiles ? jax.jit(forward) : forward, parameters, part?.times ?? 1),
    read: (result) => result.ref.data() as Promise<Float32Array>,
    // Not `blockUntilReady`, which leaves a transposed view uncomputed.
    readOne: async (result) => readBuffer(jax.getWebGPUDevice(), await result.ref.gpuBuffer(), 1),
    free: (result) => result.dispose(),
  } satisfies Runner<JaxArrays, JaxArray>;
}

/** jax-js's einsum needs an iterator helper that Node 20 lacks. */
function addIteratorMap(): void {
  const prototype = Object.getPrototypeOf(Object.getPrototypeOf([].values()));
  prototype.map ??= function* <From, To>(this: Iterable<From>, convert: (item: From, index: number) => To) {
    let index = 0;
    for (const item of this) yield convert(item, index++);
  };
}

export const engine: Engine = {
  layout: () => ({ image: [0, 3, 1, 2], filter: [3, 2, 0, 1], depthwise: [2, 3, 0, 1] }),
  plan: (job, workload, parameters) => async () => {
    addIteratorMap();
    const jax = await import("@jax-js/jax");
    const device = job.device === "gpu" ? "webgpu" : "wasm";
    if (!(await jax.init(device)).includes(device)) throw new Error(`the ${device} backend did not start`);
    jax.defaultDevice(device);
    const threads = typeof Worker === "undefined" ? 1 : navigator.hardwareConcurrency;
    return () => ({ ...jaxRunner(jax, workload, parameters, job.engine === "jax-jit"), threads });
  },
};
