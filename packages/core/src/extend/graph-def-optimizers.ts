// Optimisers in TensorFlow's form: one for each type of device, from the GraphDef of a session's run to another.
import { create, equals } from "@bufbuild/protobuf";
import {
  dtypeToCode,
  Exporter,
  type GraphDef,
  GraphDefSchema,
  importGraphDef,
  shapeToProto,
  type TensorProperties,
  TensorPropertiesSchema,
  tensorToProto,
} from "../formats/index.ts";
import { type FunctionParts, GraphFunction, inferShapes, type Output, prune, rewriting } from "../graph/index.ts";
import { tensorType } from "../runtime/index.ts";
import { ensure, type HostTensor, StatusError } from "../tensor/index.ts";
import { orWarn } from "./callbacks.ts";
import { hasDeviceOfType } from "./optimizers.ts";

/** One run to optimise. */
export interface OptimizerItem {
  readonly graph: GraphDef;
  /** Names of nodes. */
  readonly feeds: readonly string[];
  /** Names of tensors, and of the nodes that run for their effects. */
  readonly fetches: readonly string[];
  readonly preserved: readonly string[];
}

const optimizers = new Map<string, (item: OptimizerItem) => GraphDef>();

function applyOptimizer(run: FunctionParts, optimize: (item: OptimizerItem) => GraphDef): FunctionParts {
  const { inputs, outputs, targets = [] } = run;
  const before = new Exporter().graphDef(prune([], [...inputs, ...outputs], targets));
  const feeds = inputs.map(({ node }) => node.name);
  const effects = targets.map(({ name }) => name);
  const after = optimize({
    graph: before,
    feeds,
    fetches: [...outputs.map(({ name }) => name), ...effects],
    preserved: [...new Set([...outputs.map(({ node }) => node.name), ...effects, ...feeds])],
  });
  if (equals(GraphDefSchema, before, after)) return run;

  // A loaded model's ops on files stay held to its folder.
  const nodes = new GraphFunction(run).reachable.flatMap((each) => each.nodes);
  const sandbox = nodes.find(({ attrs }) => attrs._sandbox)?.attrs._sandbox as number | undefined;
  const graph = importGraphDef(after, { keepsDevices: true, sandbox });
  graph.origin = run.graph.origin ?? run.graph;
  const nodeNamed = (name: string) => {
    const node = graph.node(name);
    ensure(node, () => `it dropped the node ${name}, which it had to preserve`);
    return node;
  };
  const counterpart = ({ node, index, dtype, name }: Output) => {
    const output = nodeNamed(node.name).output(index);
    ensure(output.dtype === dtype, () => `${name} has become ${output.dtype}, but must stay ${dtype}`);
    return output;
  };
  const parts = { inputs: inputs.map(counterpart), outputs: outputs.map(counterpart), targets: effects.map(nodeNamed) };
  const result = new GraphFunction({ name: run.name, graph, ...parts });
  result.checkOps();
  return result;
}

/** If an optimiser fails, the run goes on without it. */
export function registerGraphDefOptimizer(deviceType: string, optimize: (item: OptimizerItem) => GraphDef): void {
  if (optimizers.has(deviceType))
    throw new StatusError("ALREADY_EXISTS", `${deviceType} has a graph optimiser already`);
  optimizers.set(deviceType, optimize);
  rewriting.beforeSessionPlan = (given) => {
    let run = given;
    for (const [type, each] of optimizers) {
      if (hasDeviceOfType(type))
        run = orWarn(`The graph optimiser for ${type}`, () => applyOptimizer(run, each)) ?? run;
    }
    return run;
  };
}

export interface InferenceOptions {
  /** Whether what is fed has the shape that its node declares. */
  readonly trustsFeeds: boolean;
  readonly givesInputValues: boolean;
  readonly givesOutputValues: boolean;
}

export type NodeProperties = Record<"inputs" | "outputs", TensorProperties[]>;

/** What can be known of each node's tensors without running the graph. */
export function inferProperties(item: OptimizerItem, options: InferenceOptions): Map<string, NodeProperties> {
  const { nodes } = importGraphDef(item.graph);
  for (const node of nodes) {
    inferShapes(node);
    if (options.trustsFeeds || !item.feeds.includes(node.name)) continue;
    for (const output of node.outputs) output.type = tensorType(output.dtype, null);
  }
  const describe = ({ dtype, type, node }: Output, givesValue: boolean) => {
    const isConstant = givesValue && node.op === "Const" && !item.feeds.includes(node.name);
    const value = isConstant ? tensorToProto(node.attrs.value as HostTensor) : undefined;
    return create(TensorPropertiesSchema, { dtype: dtypeToCode(dtype), shape: shapeToProto(type.shape), value });
  };
  const propertiesOf = ({ inputs, outputs }: (typeof nodes)[number]) => ({
    inputs: inputs.map((input) => describe(input, options.givesInputValues)),
    outputs: outputs.map((output) => describe(output, options.givesOutputValues)),
  });
  return new Map(nodes.map((node) => [node.name, propertiesOf(node)]));
}
