import { ambient, currentContext, routing, type Tensor } from "../runtime/index.ts";
import { type FunctionReference, hasOp } from "../table/index.ts";
import { ensure, StatusError } from "../tensor/index.ts";
import { guardingEffects } from "./effects.ts";
import { type Graph, type GraphNode, type Output, prune } from "./graph.ts";
import { Schedule } from "./schedule.ts";

/** A branch or a loop counts as a call. Many more would overflow the stack. */
export const MAX_CALL_DEPTH = 200;

export interface FunctionParts {
  readonly name: string;
  readonly graph: Graph;
  /** What a call feeds. They need not be placeholders. */
  readonly inputs: readonly Output[];
  readonly outputs: readonly Output[];
  /** Nodes that a call runs for their effects. */
  readonly targets?: readonly GraphNode[];
}

/** Set while users have graph optimisers. Each gives what to run in the place of what it is given. */
export const rewriting: {
  beforeCall?(definition: GraphFunction): GraphFunction;
  beforeSessionPlan?(run: FunctionParts): FunctionParts;
} = {};

/** A callable part of a graph: a traced function, a FunctionDef, or one combination of a session's feeds and fetches. */
export class GraphFunction implements FunctionParts {
  readonly name: string;
  readonly graph: Graph;
  readonly inputs: readonly Output[];
  readonly outputs: readonly Output[];
  readonly targets: readonly GraphNode[];
  #nodes: GraphNode[] | undefined;
  #schedule: Schedule | undefined;

  constructor({ name, graph, inputs, outputs, targets = [] }: FunctionParts) {
    this.name = name;
    this.graph = graph;
    this.inputs = inputs;
    this.outputs = outputs;
    this.targets = targets;
  }

  /** The nodes that a call runs, in order. */
  get nodes(): readonly GraphNode[] {
    this.#nodes ??= prune(this.inputs, this.outputs, this.targets);
    return this.#nodes;
  }

  /** Itself, and every function that its nodes name, directly or not. */
  get reachable(): GraphFunction[] {
    const functions = new Set<GraphFunction>([this]);
    for (const { nodes } of functions) {
      for (const value of nodes.flatMap(({ attrs }) => Object.values(attrs).flat())) {
        const target = (value as FunctionReference | null)?.target;
        if (target instanceof GraphFunction) functions.add(target);
      }
    }
    return [...functions];
  }

  /** For an attr of kind `func`. */
  get reference(): FunctionReference {
    return { name: this.name, attrs: {}, target: this };
  }

  /** Throws, naming them all, if a call would need ops that do not exist. */
  checkOps(): void {
    const ops = new Set(this.reachable.flatMap(({ nodes }) => nodes.map(({ op }) => op)));
    const missing = [...ops].filter((op) => !hasOp(op)).sort();
    if (missing.length === 0) return;
    throw new StatusError("NOT_FOUND", `${this.name} needs ops that eagerflow does not have: ${missing.join(", ")}`);
  }

  /** Sends its nodes through `execute`, so tapes and tracers see them as they would any ops. */
  call(inputs: readonly Tensor[]): Tensor[] {
    ensure(
      inputs.length === this.inputs.length,
      () => `${this.name} takes ${this.inputs.length} inputs, not ${inputs.length}`,
    );
    try {
      if (++ambient.callDepth > MAX_CALL_DEPTH) {
        throw new StatusError("RESOURCE_EXHAUSTED", `Calls of ${this.name} nest more than ${MAX_CALL_DEPTH} deep`);
      }
      return guardingEffects(
        () => routing.router?.call(this, inputs) ?? (rewriting.beforeCall?.(this) ?? this).run(inputs),
      );
    } finally {
      ambient.callDepth--;
    }
  }

  protected run(inputs: readonly Tensor[]): Tensor[] {
    if (this.#schedule === undefined) {
      this.checkOps();
      this.#schedule = new Schedule(this.nodes, this.inputs, this.outputs);
    }
    return this.#schedule.run(inputs);
  }
}

/** The function that an attr names, if there is one. */
export function findFunction({ name, attrs, target }: FunctionReference): GraphFunction | undefined {
  return (target ?? currentContext().functions?.find(name, attrs)) as GraphFunction | undefined;
}

/** The function that an attr names. */
export function resolveFunction(reference: FunctionReference): GraphFunction {
  const found = findFunction(reference);
  if (found !== undefined) return found;
  throw new StatusError("NOT_FOUND", `There is no function ${reference.name} in the context's library`);
}
