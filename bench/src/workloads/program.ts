// The terms in which a workload is written once, for every engine.
import type { TensorSpec } from "../arrays.ts";

export const LEARNING_RATE = 3e-4;

export type Activation = "linear" | "relu" | "relu6";

export interface Convolution {
  window: number;
  stride: number;
  activation: Activation;
  groups: number;
  /** Before and after the rows, then the columns. */
  padding: [number, number][];
}

export interface AttentionShape {
  batch: number;
  length: number;
  heads: number;
  depth: number;
}

export interface LstmShape {
  steps: number;
  features: number;
  units: number;
}

/** What an engine provides, over its own tensor type. A workload cannot look inside a tensor. */
export interface Ops<T> {
  add(a: T, b: T | number): T;
  sub(a: T, b: T): T;
  mul(a: T, b: T | number): T;
  abs(x: T): T;
  relu(x: T): T;
  sqrt(x: T): T;
  tanh(x: T): T;
  sigmoid(x: T): T;
  gelu(x: T): T;
  softmax(x: T): T;
  sum(x: T, axis: number): T;
  transpose(x: T, order: number[]): T;
  split(x: T, parts: number, axis: number): T[];
  matMul(a: T, b: T): T;
  dense(x: T, weights: T, bias: T, activation: Activation): T;
  conv(x: T, filter: T, bias: T, convolution: Convolution): T;
  /** Windows of 2x2, side by side. */
  maxPool(x: T): T;
  globalMean(x: T): T;
  flatten(x: T): T;
  layerNorm(x: T, gamma: T, beta: T): T;
  /** Each operand is `[batch * length, heads * depth]`. */
  attention(query: T, key: T, value: T, shape: AttentionShape): T;
  crossEntropy(labels: T, logits: T): T;
  /** For a library that has the whole layer as one op. */
  lstm?(x: T, parameters: Record<string, T>, shape: LstmShape): T;
}

export type Run = <T>(ops: Ops<T>, inputs: Record<string, T>, parameters: Record<string, T>) => T;

export interface Program {
  /** The sizes, for the table. */
  note: string;
  /** Tensors that change between iterations. */
  inputs: Record<string, TensorSpec>;
  /** Tensors that stay, or are trained. */
  parameters: Record<string, TensorSpec>;
  output: TensorSpec;
  run: Run;
  /** The output is a loss, and an iteration is a step of Adam. */
  trains?: boolean;
  /** `run` is this part repeated, for a compiler that cannot take the whole. */
  part?: { run: Run; times: number };
}

export interface Sizes {
  /** An extent at each `--size`, which `--odd` may move. The order of the calls decides how. */
  extent(small: number, large?: number, tiny?: number): number;
  /** A number that `--odd` leaves alone. */
  fixed(small: number, large: number): number;
}
