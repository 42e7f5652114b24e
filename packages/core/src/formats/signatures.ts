// What the three kinds of loaded model share: named inputs and outputs, and the checks of a call.
import { checkFits, type Graph, GraphFunction, type GraphNode, type Output, type TensorSpec } from "../graph/index.ts";
import { type Operand, Tensor, tensor, tensorType } from "../runtime/index.ts";
import { hasOp } from "../table/index.ts";
import { ensure, formatShape, type PartialShape, StatusError, toStatusError } from "../tensor/index.ts";
import { indexedOutput, sourceOf } from "./graph-def/nodes.ts";

export type Specs = Readonly<Record<string, Required<TensorSpec>>>;

/** The ops that a model or a signature runs. */
export interface OpUsage {
  /** How many nodes each op has. */
  readonly counts: Readonly<Record<string, number>>;
  /** Those that eagerflow does not have. */
  readonly missing: readonly string[];
}

export function opUsage(graph: Graph, inputs: readonly Output[], outputs: readonly Output[]): OpUsage {
  const counts = new Map<string, number>();
  for (const { nodes } of new GraphFunction({ name: "", graph, inputs, outputs }).reachable) {
    for (const { op } of nodes) counts.set(op, (counts.get(op) ?? 0) + 1);
  }
  const ops = [...counts.keys()].sort();
  return {
    counts: Object.fromEntries(ops.map((op) => [op, counts.get(op) as number])),
    missing: ops.filter((op) => !hasOp(op)),
  };
}

export function findNode(graph: Graph, name: string): GraphNode {
  const node = typeof name === "string" ? graph.node(sourceOf(name)) : undefined;
  ensure(
    node,
    () => `The graph has no node for "${name}"; its inputs are ${placeholdersOf(graph).map(nameOf).join(", ")}`,
  );
  return node;
}

const nameOf = ({ name }: GraphNode) => name;

/** The output called `node:index`, or just `node` for its first. */
export function findOutput(graph: Graph, name: string): Output {
  return indexedOutput(findNode(graph, name), name);
}

export function placeholdersOf(graph: Graph): GraphNode[] {
  return graph.nodes.filter(({ op }) => op === "Placeholder");
}

/** The nodes that nothing reads, and that give something. */
export function sinksOf(graph: Graph): GraphNode[] {
  const read = new Set(
    graph.nodes.flatMap((node) => [...node.inputs.map((input) => input.node), ...node.controlInputs]),
  );
  // A branch of TensorFlow 1 leaves unread copies of its predicate.
  const isLeftover = ({ op, inputs }: GraphNode) =>
    /^(Const|Placeholder|(Ref)?(Exit|Switch))$/.test(op) || (op === "Identity" && inputs[0]?.node.op === "Switch");
  const givesResult = (node: GraphNode) => !isLeftover(node) && (!hasOp(node.op) || node.definition.outputs.length > 0);
  return graph.nodes.filter((node) => !read.has(node) && givesResult(node));
}

/** What a placeholder declares. Any other output takes any shape. */
export function specOf(output: Output): Required<TensorSpec> {
  const { op, attrs } = output.node;
  const shape = op.startsWith("Placeholder") ? ((attrs.shape ?? null) as PartialShape) : null;
  return { dtype: output.dtype, shape };
}

export function describeSpecs(specs: Specs): string {
  const parts = Object.entries(specs).map(([name, { dtype, shape }]) => `${name}: ${dtype} ${formatShape(shape)}`);
  return `{ ${parts.join(", ")} }`;
}

/** `given` as a tensor that fits `spec`. A variable is read, and plain values take the spec's dtype. */
export function fitted(given: Operand, { dtype, shape }: Required<TensorSpec>, label: string): Tensor {
  let input: Tensor;
  try {
    input = given instanceof Tensor ? given.share() : tensor(given, undefined, dtype);
  } catch (thrown) {
    const { code, message } = toStatusError(thrown);
    throw new StatusError(code, `${label}: ${message}`);
  }
  checkFits(input, tensorType(dtype, shape), label);
  return input;
}

/** Whether `given` holds inputs by name, as against being one input. */
export function isNamed(given: unknown): given is Readonly<Record<string, Operand>> {
  const isObject = typeof given === "object" && given !== null;
  return isObject && !(given instanceof Tensor || Array.isArray(given) || ArrayBuffer.isView(given));
}
