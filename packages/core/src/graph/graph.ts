// The one graph type. Traced functions, GraphDefs, FunctionDefs, SavedModels and model.json all become this.
import {
  fromHost,
  Owner,
  type Prototype,
  prototypeOf,
  type Tensor,
  type TensorType,
  tensorType,
} from "../runtime/index.ts";
import type { StateStore } from "../runtime/state-store.ts";
import { type Attrs, findOp, flatDTypes, type OpDefinition } from "../table/index.ts";
import { type DType, ensure, type HostTensor } from "../tensor/index.ts";

/** One output of a node. */
export class Output {
  readonly node: GraphNode;
  readonly index: number;
  /** For a resource or a list: the type of what it holds, if that is known. */
  contents: TensorType | undefined = undefined;
  /** For a shape or its like: its elements, with NaN for each that is not known. */
  partialValues: readonly number[] | undefined = undefined;
  #type: TensorType | undefined = undefined;

  constructor(node: GraphNode, index: number) {
    this.node = node;
    this.index = index;
  }

  /** As in `"scores:0"`. */
  get name(): string {
    return `${this.node.name}:${this.index}`;
  }

  get dtype(): DType {
    return this.type.dtype;
  }

  /** Its rank is unknown until `inferShapes` has seen the node. */
  get type(): TensorType {
    if (this.#type === undefined) {
      const dtype = this.node.prototype.outputDTypes[this.index];
      ensure(dtype, () => `Node ${this.node.name} has no output ${this.index}`);
      this.#type = tensorType(dtype, null);
    }
    return this.#type;
  }

  set type(type: TensorType) {
    this.#type = type;
  }
}

export interface NodeDescription {
  readonly op: string;
  /** By default the op's. It is made unique. */
  readonly name?: string;
  /** Flat. */
  readonly inputs?: readonly Output[];
  readonly controlInputs?: readonly GraphNode[];
  /** Those that type the inputs and size their lists must be there; defaults may be left out. */
  readonly attrs?: Attrs;
  /** Where to run it, if that device exists. */
  readonly device?: string;
}

/** Its op need not exist: only running or inspecting the node asks for it. */
export class GraphNode {
  readonly graph: Graph;
  /** Its position in the graph. */
  readonly index: number;
  readonly name: string;
  readonly op: string;
  readonly inputs: Output[];
  readonly controlInputs: GraphNode[];
  readonly attrs: Attrs;
  readonly device: string;
  readonly #outputs: Output[] = [];
  #prototype: Prototype | undefined;
  #constant: Tensor | undefined;

  constructor(graph: Graph, name: string, description: NodeDescription, prototype?: Prototype) {
    this.graph = graph;
    this.index = graph.nodes.length;
    this.name = name;
    this.op = description.op;
    this.inputs = [...(description.inputs ?? [])];
    this.controlInputs = [...(description.controlInputs ?? [])];
    this.attrs = description.attrs ?? {};
    this.device = description.device ?? "";
    this.#prototype = prototype;
  }

  get definition(): OpDefinition {
    return this.#prototype?.definition ?? findOp(this.op);
  }

  /** The op with every attr checked and filled in. */
  get prototype(): Prototype {
    if (this.#prototype === undefined) {
      const { definition } = this;
      const defaults = Object.entries(definition.attrs).map(([name, declaration]) => [name, declaration.default]);
      const dtypes = flatDTypes(definition.inputs, { ...Object.fromEntries(defaults), ...this.attrs });
      const inputs = dtypes.map((dtype, position) => ({
        type: tensorType(dtype ?? this.inputs[position]?.dtype, null),
      }));
      this.#prototype = prototypeOf(definition, inputs, this.attrs);
    }
    const own = this.#prototype.definition.entry.atNode?.(this, this.#prototype);
    if (own !== undefined) this.#prototype = own as Prototype;
    return this.#prototype;
  }

  output(index = 0): Output {
    this.#outputs[index] ??= new Output(this, index);
    return this.#outputs[index];
  }

  get outputs(): Output[] {
    return this.prototype.outputDTypes.map((_, index) => this.output(index));
  }

  /** The value of a `Const` node. The node owns it, so that it is uploaded only once. */
  get constant(): Tensor {
    this.#constant ??= fromHost(this.attrs.value as HostTensor, undefined, false, Owner.cache);
    return this.#constant;
  }

  dispose(): void {
    this.#constant?.dispose();
    this.#constant = undefined;
  }
}

export class Graph {
  /** Each comes after its inputs, apart from the back edges of TensorFlow 1's loops. */
  readonly nodes: GraphNode[] = [];
  /** It was traced for one call. Its nodes run one by one, as eager ops do, whose plans other calls can reuse. */
  isTransient = false;
  /** For a session's copy of a graph: where its nodes' kernels keep things, for as long as the session lasts. */
  state: StateStore | undefined;
  /** For a graph that an optimiser gave: the one that it stands for. */
  origin: Graph | undefined;
  readonly #byName = new Map<string, GraphNode>();
  readonly #dependents = new Set<WeakRef<{ dispose(): void }>>();
  readonly #suffixes = new Map<string, number>();

  add(description: NodeDescription, prototype?: Prototype): GraphNode {
    const node = new GraphNode(this, this.uniqueName(description.name ?? description.op), description, prototype);
    this.nodes.push(node);
    this.#byName.set(node.name, node);
    return node;
  }

  uniqueName(wanted: string): string {
    let name = wanted;
    while (this.#byName.has(name)) {
      const suffix = (this.#suffixes.get(wanted) ?? 0) + 1;
      this.#suffixes.set(wanted, suffix);
      name = `${wanted}_${suffix}`;
    }
    return name;
  }

  node(name: string): GraphNode | undefined {
    return this.#byName.get(name);
  }

  /** Has `dispose` also dispose a cache of this graph's values, without keeping that alive. */
  notifyOnDispose(dependent: { dispose(): void }): void {
    this.#dependents.add(new WeakRef(dependent));
  }

  /** Frees the constants' device memory. */
  dispose(): void {
    for (const node of this.nodes) node.dispose();
    for (const dependent of this.#dependents) dependent.deref()?.dispose();
  }
}

/** The nodes that `fetches` and `targets` need, cut at `feeds`, in the graph's order. */
export function prune(
  feeds: readonly Output[],
  fetches: readonly Output[],
  targets: readonly GraphNode[],
  followsControl = true,
): GraphNode[] {
  const fed = new Set(feeds);
  // As in TensorFlow, a placeholder that is fed counts as having run.
  const isFedWhole = (node: GraphNode) => node.op.startsWith("Placeholder") && fed.has(node.output());
  const needed = new Set(targets.filter((node) => !isFedWhole(node)));
  for (const fetch of fetches) if (!fed.has(fetch)) needed.add(fetch.node);
  for (const node of needed) {
    for (const input of node.inputs) if (!fed.has(input)) needed.add(input.node);
    if (followsControl) for (const control of node.controlInputs) if (!isFedWhole(control)) needed.add(control);
  }
  return [...needed].sort((a, b) => a.index - b.index);
}
