import type { GradSaveFunc, Tensor } from "@tensorflow/tfjs";
import type * as wasmBackend from "@tensorflow/tfjs-backend-wasm";
import type { Ops } from "../workloads/program.ts";
import { type Engine, inBrowser, packageUrl } from "./engine.ts";
import { type Tf, tfOps, tfRunner } from "./tf-like.ts";

type Backend = "cpu" | "wasm" | "webgpu";
type Wasm = typeof wasmBackend;

function loadScript(path: string): Promise<unknown> {
  return new Promise((onload, reject) => {
    const onerror = () => reject(new Error(`cannot load ${path}`));
    document.head.append(Object.assign(document.createElement("script"), { src: packageUrl(path), onload, onerror }));
  });
}

async function importTfjs(backend: Backend): Promise<{ tf: Tf; wasm?: Wasm }> {
  if (inBrowser) {
    await loadScript("@tensorflow/tfjs/dist/tf.es2017.min.js");
    if (backend !== "cpu") await loadScript(`@tensorflow/tfjs-backend-${backend}/dist/tf-backend-${backend}.es2017.js`);
    const tf: Tf & { wasm?: Wasm } = Reflect.get(globalThis, "tf");
    tf.wasm?.setWasmPaths(packageUrl("@tensorflow/tfjs-backend-wasm/dist/"));
    return { tf, wasm: tf.wasm };
  }
  const load = (await import("node:module")).createRequire(import.meta.url);
  const tf: Tf = load("@tensorflow/tfjs");
  const plugin = backend === "cpu" ? undefined : load(`@tensorflow/tfjs-backend-${backend}`);
  return { tf, wasm: backend === "wasm" ? plugin : undefined };
}

/**
 * The Wasm backend gives a product to XNNPACK only if it is 2-D and untransposed. Anything else, and so every built-in
 * gradient, takes a scalar loop. These ops stay on the fast path, with the public API alone.
 */
function xnnpackOps(tf: Tf, trains: boolean): Ops<Tensor> {
  const swap = (x: Tensor) => tf.transpose(x, x.rank === 2 ? [1, 0] : [0, 1, 3, 2]);
  const matrices = (x: Tensor) => tf.unstack(tf.reshape(x, [-1, ...x.shape.slice(2)]));
  function product(a: Tensor, b: Tensor): Tensor {
    if (a.rank === 2) return tf.matMul(a, b);
    const right = matrices(b);
    const products = matrices(a).map((left, i) => tf.matMul(left, right[i]));
    return tf.reshape(tf.stack(products), [...a.shape.slice(0, 3), ...b.shape.slice(3)]);
  }
  const withBothGradients = tf.customGrad((...args) => {
    const [a, b, save] = args as [Tensor, Tensor, GradSaveFunc];
    save([a, b]);
    return { value: product(a, b), gradFunc: (dy, [x, w]) => [product(dy, swap(w)), product(swap(x), dy)] };
  });
  const withWeightGradient = (x: Tensor, w: Tensor) =>
    tf.customGrad(() => ({ value: product(x, w), gradFunc: (dy) => product(swap(x), dy) }))(w);
  function matMul(a: Tensor, b: Tensor): Tensor {
    if (!trains) return product(a, b);
    // A fed tensor is the only plain one that is made outside a scope, and it needs no gradient.
    return a.scopeId === undefined ? withWeightGradient(a, b) : withBothGradients(a, b);
  }

  const ops = tfOps(tf, (a, b, transposeB) => matMul(a, transposeB ? swap(b) : b));
  if (trains) {
    ops.dense = (x, weights, bias, activation) => {
      const sum = tf.add(matMul(x, weights), bias);
      return activation === "linear" ? sum : tf[activation](sum);
    };
  }
  return ops;
}

export const engine: Engine = {
  layout: () => ({}),
  plan: (job, workload, parameters) => async () => {
    const accelerated = job.device === "gpu" ? "webgpu" : "wasm";
    const backend = job.engine === "tfjs-js" ? "cpu" : accelerated;
    // It takes at most half of the logical cores, whatever `setThreadsCount` says.
    Object.defineProperty(navigator, "hardwareConcurrency", { value: 2 * job.threads });
    const { tf, wasm } = await importTfjs(backend);
    tf.enableProdMode();
    wasm?.setThreadsCount(job.threads);
    if (!(await tf.setBackend(backend))) throw new Error(`the ${backend} backend did not start`);
    if (wasm && !tf.env().getBool("WASM_HAS_SIMD_SUPPORT")) throw new Error("no SIMD");
    return () => {
      const ops = wasm && job.engine !== "tfjs-naive" ? xnnpackOps(tf, workload.trains ?? false) : tfOps(tf);
      return { ...tfRunner(tf, ops, workload, parameters), threads: wasm?.getThreadsCount() };
    };
  },
};
