// Turns a workload into the ONNX model that onnxruntime's own tools would make of it.
import { type HostArray, permute, type TensorSpec } from "../arrays.ts";
import { mapValues } from "../records.ts";
import type { Activation, Ops, Program } from "../workloads/program.ts";
import type { HostArrays, Layout } from "./engine.ts";
import { type Attributes, OnnxGraph } from "./onnx.ts";

export const TO_NCHW = [0, 3, 1, 2];
const TO_NHWC = [0, 2, 3, 1];

/** The name of a node's output, or an array that becomes an initializer at its first use. */
type Value = string | HostArray;

function transposed({ values, shape: [rows, columns] }: HostArray): HostArray {
  return { ...permute({ values, shape: [1, 1, rows, columns] }, [0, 1, 3, 2]), shape: [1, columns, rows] };
}

function trainingOnly(): never {
  throw new Error("onnxruntime-web cannot train");
}

function onnxOps(graph: OnnxGraph): Ops<Value> {
  const constants = new Map<HostArray | number, string>();
  function nameOf(value: Value | number): string {
    if (typeof value === "string") return value;
    const { values, shape } = typeof value === "number" ? { values: Float32Array.of(value), shape: [] } : value;
    const name = constants.get(value) ?? graph.constant(values, shape);
    constants.set(value, name);
    return name;
  }
  const op = (type: string, inputs: (Value | number)[], attributes?: Attributes) =>
    graph.node(type, inputs.map(nameOf), attributes)[0];
  const plain =
    (type: string) =>
    (...inputs: (Value | number)[]) =>
      op(type, inputs);
  const reshape = (x: Value, shape: number[]) => op("Reshape", [x, graph.integers(shape)]);
  function activate(x: Value, activation: Activation): Value {
    if (activation === "linear") return x;
    return activation === "relu" ? op("Relu", [x]) : op("Clip", [x, 0, 6]);
  }
  return {
    add: plain("Add"),
    sub: plain("Sub"),
    mul: plain("Mul"),
    abs: plain("Abs"),
    relu: plain("Relu"),
    sqrt: plain("Sqrt"),
    tanh: plain("Tanh"),
    sigmoid: plain("Sigmoid"),
    gelu: plain("Gelu"),
    softmax: plain("Softmax"),
    matMul: plain("MatMul"),
    sum: (x, axis) => op("ReduceSum", [x, graph.integers([axis])], { keepdims: 0 }),
    transpose: (x, perm) => op("Transpose", [x], { perm }),
    split: (x, parts, axis) => graph.node("Split", [nameOf(x)], { axis, num_outputs: parts }, parts),
    dense: (x, weights, bias, activation) => activate(op("Gemm", [x, weights, bias]), activation),
    conv(x, filter, bias, { window, stride, activation, groups, padding: [[top, bottom], [left, right]] }) {
      const pads = [top, left, bottom, right];
      const attributes = { kernel_shape: [window, window], strides: [stride, stride], group: groups, pads };
      return activate(op("Conv", [x, filter, bias], attributes), activation);
    },
    globalMean: (x) => op("Flatten", [op("GlobalAveragePool", [x])]),
    layerNorm: (x, gamma, beta) => op("LayerNormalization", [x, gamma, beta], { axis: -1, epsilon: 1e-5 }),
    // The fused op that onnxruntime's transformer optimiser would put in.
    attention(query, key, value, { batch, length, heads, depth }) {
      const inputs = [query, key, value].map((x) => reshape(x, [batch, length, heads * depth]));
      const mixed = op("com.microsoft:MultiHeadAttention", inputs, { num_heads: heads });
      return reshape(mixed, [batch * length, heads * depth]);
    },
    lstm(x, parameters, { steps, features, units }) {
      const { wx, wh, b, h0, c0 } = parameters as HostArrays;
      // ONNX has a second bias, for the recurrent product.
      const biases = { values: new Float32Array(8 * units), shape: [1, 8 * units] };
      biases.values.set(b.values);
      const states = [h0, c0].map(({ values }) => ({ values, shape: [1, 1, units] }));
      const inputs = [reshape(x, [steps, 1, features]), transposed(wx), transposed(wh), biases, "", ...states];
      const [, lastHidden] = graph.node("LSTM", inputs.map(nameOf), { hidden_size: units }, 2);
      return reshape(lastHidden, [1, units]);
    },
    maxPool: trainingOnly,
    flatten: trainingOnly,
    crossEntropy: trainingOnly,
  };
}

export function writeModel(program: Program, parameters: HostArrays, layout: Layout): Uint8Array {
  const graph = new OnnxGraph();
  const ops = onnxOps(graph);
  const shapeOf = ({ shape, role }: TensorSpec) => (role && layout[role]?.map((axis) => shape[axis])) ?? shape;
  const isNhwc = ({ role }: TensorSpec) => role === "image" && !layout.image;
  const inputs = mapValues(program.inputs, (spec, name) => {
    const x = graph.input(name, shapeOf(spec));
    return isNhwc(spec) ? ops.transpose(x, TO_NCHW) : x;
  });
  const result = program.run(ops, inputs, parameters);
  const output = isNhwc(program.output) ? ops.transpose(result, TO_NHWC) : result;
  return graph.toModel(output as string, shapeOf(program.output));
}
