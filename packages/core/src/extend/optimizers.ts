// Users' rewrites of the functions that run: traced ones, loop bodies, and each signature of a loaded model.
import { Graph, type GraphFunction, type GraphNode, inferShapes, type Output, rewriting } from "../graph/index.ts";
import { ambient, prototypeOf } from "../runtime/index.ts";
import { type Attrs, findOp } from "../table/index.ts";
import { type DType, ensure, type PartialShape } from "../tensor/index.ts";
import { orWarn } from "./callbacks.ts";

/** A node of a graph, as an optimiser reads and writes it. */
export interface NodeSpec {
  readonly name: string;
  readonly op: string;
  /** Each is `"node"` for a node's first output, or `"node:index"`. */
  readonly inputs: readonly string[];
  /** Nodes that must run first. */
  readonly controlInputs?: readonly string[];
  /** Under `tf.raw`'s names. Those with defaults, and those that follow from the inputs, may be left out. */
  readonly attrs?: Attrs;
  readonly device?: string;
}

/** What an optimiser is given. */
export interface GraphToOptimize {
  /** The function's name. */
  readonly name: string;
  /** Each comes after its inputs. The function's own inputs are `Placeholder`s. */
  readonly nodes: readonly NodeSpec[];
  /** The nodes whose names must still be there afterwards: inputs, results, and those with effects. */
  readonly preserved: ReadonlySet<string>;
  /** What is known of one of the tensors in `nodes`. */
  typeOf(tensor: string): { readonly dtype: DType; readonly shape: PartialShape };
}

/** A rewrite of graphs. */
export interface GraphOptimizer {
  /** It runs only in a context that has a device of this type. By default it always does. */
  readonly deviceType?: string;
  /** Gives the new nodes, each after its inputs, or `undefined` for no change. Nodes that nothing needs are dropped. */
  optimize(graph: GraphToOptimize): readonly NodeSpec[] | undefined;
}

let optimizers: readonly GraphOptimizer[] = [];
/** What each function has become, and under which optimisers. */
const results = new WeakMap<GraphFunction, { applied: readonly GraphOptimizer[]; result: GraphFunction }>();

export function hasDeviceOfType(type: string): boolean {
  return ambient.context.devices.some((device) => device.type === type);
}

function outputNamed(graph: Graph, tensor: string): Output {
  const [name, index = 0] = tensor.split(":");
  const output = graph.node(name)?.outputs[Number(index)];
  ensure(output, () => `there is no tensor ${tensor}; a node must come after its inputs`);
  return output;
}

function nodeNamed(graph: Graph, name: string): GraphNode {
  const node = graph.node(name);
  ensure(node, () => `there is no node ${name}`);
  return node;
}

function specOf({ name, op, inputs, controlInputs, attrs, device }: GraphNode): NodeSpec {
  const edges = inputs.map((input) => (input.index === 0 ? input.node.name : input.name));
  return { name, op, inputs: edges, controlInputs: controlInputs.map((node) => node.name), attrs, device };
}

/** Adds a node. One whose op and attrs are as they were keeps all that was known of it. */
function addNode(graph: Graph, spec: NodeSpec, before: Graph): GraphNode {
  const { name, op, device, attrs = {} } = spec;
  ensure(/^[^:]+$/.test(name) && !graph.node(name), () => `"${name}" is taken, or cannot be a node's name`);
  const old = before.node(name);
  const isKept = old?.op === op && old.attrs === attrs;
  // The back edge of a TensorFlow 1 loop is connected later.
  const edges = isKept && op === "Merge" ? spec.inputs.filter((edge) => graph.node(edge.split(":")[0])) : spec.inputs;
  const inputs = edges.map((edge) => outputNamed(graph, edge));
  const controlInputs = spec.controlInputs?.map((control) => nodeNamed(graph, control));
  const fits =
    isKept &&
    (op === "Merge" || inputs.map(({ dtype }) => dtype).join() === old.inputs.map(({ dtype }) => dtype).join());
  const prototype = fits ? old.prototype : prototypeOf(findOp(op), inputs, attrs);
  const node = graph.add({ name, op, device, inputs, controlInputs, attrs: fits ? attrs : prototype.attrs }, prototype);
  if (!fits) inferShapes(node);
  for (const { index, type, contents } of fits ? old.outputs : [])
    Object.assign(node.output(index), { type, contents });
  return node;
}

function rebuilt(original: GraphFunction, specs: readonly NodeSpec[]): GraphFunction {
  const graph = new Graph();
  graph.state = original.graph.state;
  const nodes = specs.map((spec) => addNode(graph, spec, original.graph));
  for (const [position, { op, inputs }] of nodes.entries()) {
    if (op === "Merge")
      inputs.splice(0, inputs.length, ...specs[position].inputs.map((edge) => outputNamed(graph, edge)));
  }
  const counterpart = ({ name, dtype }: Output) => {
    const output = outputNamed(graph, name);
    ensure(output.dtype === dtype, () => `${name} has become ${output.dtype}, but must stay ${dtype}`);
    return output;
  };
  return new (original.constructor as typeof GraphFunction)({
    name: original.name,
    graph,
    inputs: original.inputs.map(counterpart),
    outputs: original.outputs.map(counterpart),
    targets: original.targets.map(({ name }) => nodeNamed(graph, name)),
  });
}

function applyOptimizer(definition: GraphFunction, optimizer: GraphOptimizer): GraphFunction {
  const { name, graph, inputs, outputs, targets } = definition;
  const fed = inputs.map(({ node }) => node);
  const specs = optimizer.optimize({
    name,
    nodes: [...new Set([...fed, ...definition.nodes])].map(specOf),
    preserved: new Set([...fed, ...outputs.map(({ node }) => node), ...targets].map((node) => node.name)),
    typeOf: (tensor) => outputNamed(graph, tensor).type,
  });
  ensure(specs === undefined || Array.isArray(specs), () => "optimize must return an array of nodes, or undefined");
  return specs === undefined ? definition : rebuilt(definition, specs);
}

function optimized(definition: GraphFunction): GraphFunction {
  // Gradients are those of the function as it was written, and a tracer's result is optimised when that runs.
  if (ambient.recorders.length > 0 || ambient.tracer !== undefined || definition.graph.isTransient) return definition;
  const applied = optimizers.filter(({ deviceType }) => deviceType === undefined || hasDeviceOfType(deviceType));
  const known = results.get(definition);
  if (known?.applied.length === applied.length && known.applied.every((each, at) => each === applied[at])) {
    return known.result;
  }
  definition.checkOps();
  let result = definition;
  for (const optimizer of applied) {
    const next = orWarn(`A graph optimiser for ${definition.name}`, () => applyOptimizer(result, optimizer)) ?? result;
    if (next !== result) definition.graph.notifyOnDispose(next.graph);
    result = next;
  }
  results.set(definition, { applied, result });
  return result;
}

/**
 * Has `optimizer` rewrite each function before its next run, until the result is disposed. If it throws, or gives nodes
 * that do not fit together, a warning says so and the function runs without it.
 *
 * @example
 * registerGraphOptimizer({
 *   optimize: ({ nodes }) => nodes.map((node) => (node.op === "Tanh" ? { ...node, op: "FastTanh" } : node)),
 * });
 */
export function registerGraphOptimizer(optimizer: GraphOptimizer): Disposable & { dispose(): void } {
  ensure(typeof optimizer?.optimize === "function", () => "A graph optimiser must have a method named optimize");
  const setOptimizers = (list: readonly GraphOptimizer[]) => {
    optimizers = list;
    rewriting.beforeCall = list.length > 0 ? optimized : undefined;
  };
  setOptimizers([...optimizers, optimizer]);
  const dispose = () => setOptimizers(optimizers.filter((each) => each !== optimizer));
  return { dispose, [Symbol.dispose]: dispose };
}
