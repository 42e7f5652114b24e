// A run in stages. What one stage computes is kept for the later ones, so that no node runs twice.
import { dispose, Owner, scoped, type Tensor } from "../../runtime/index.ts";
import { ensure } from "../../tensor/index.ts";
import { callable } from "../frames/index.ts";
import { kindOf } from "../frames/layout.ts";
import type { GraphFunction } from "../function.ts";
import { type GraphNode, type Output, prune } from "../graph.ts";
import type { Session } from "./session.ts";

/** Those of `nodes` that must have run if `outputs` have values. What is behind a merge or in a loop need not have. */
function surelyLive(nodes: ReadonlySet<GraphNode>, outputs: readonly Output[]): Set<GraphNode> {
  const live = new Set(outputs.map(({ node }) => node).filter((node) => nodes.has(node)));
  for (const node of live) {
    if ((kindOf(node) ?? "Switch") !== "Switch") continue;
    for (const source of sourcesOf(node)) if (nodes.has(source)) live.add(source);
  }
  return live;
}

function sourcesOf({ inputs, controlInputs }: GraphNode): GraphNode[] {
  return [...inputs.map(({ node }) => node), ...controlInputs];
}

export class PartialRun {
  /** The whole run, in a graph of its own from which the finished nodes are cut. */
  readonly #whole: GraphFunction;
  /** From the session's outputs to those of the copy. */
  readonly #pendingFeeds: Map<Output, Output>;
  readonly #pendingFetches: Map<Output, Output>;
  readonly #values = new Map<Output, Tensor>();
  readonly #finished = new Set<GraphNode>();
  /** The nodes in or after a branch or a loop. They may have no value, so one is kept only once a fetch shows that it has. */
  readonly #conditional = new Set<GraphNode>();
  #isOver = false;

  constructor(session: Session, feeds: readonly Output[], fetches: readonly Output[], targets: readonly GraphNode[]) {
    const dtypes = feeds.map(({ dtype }) => dtype);
    const { definition, captures } = session.link(feeds, dtypes, fetches, targets, "The partial run");
    this.#whole = definition;
    this.#pendingFeeds = new Map(feeds.map((feed, position) => [feed, definition.inputs[position]]));
    this.#pendingFetches = new Map(fetches.map((fetch, position) => [fetch, definition.outputs[position]]));
    for (const [position, node] of captures.entries()) {
      this.#values.set(definition.inputs[feeds.length + position], session.tensorOf(node).share(Owner.cache));
    }
    for (const node of definition.nodes) {
      if (kindOf(node) || sourcesOf(node).some((source) => this.#conditional.has(source))) this.#conditional.add(node);
    }
  }

  /** Whether everything has been fed and fetched, or a stage has failed. */
  get isOver(): boolean {
    return this.#isOver;
  }

  /** Takes some of the declared feeds, and gives some of the declared fetches. A refused stage changes nothing. */
  advance(feeds: readonly (readonly [Output, Tensor])[], fetches: readonly Output[]): Tensor[] {
    const fed = new Map<Output, Tensor>();
    for (const [output, value] of feeds) {
      const input = this.#pendingFeeds.get(output);
      ensure(input && !fed.has(input), () => `${output.name} was not declared as a feed, or has been fed already`);
      ensure(
        value.dtype === input.dtype,
        () => `${output.name} is fed a ${value.dtype} tensor, but must be ${input.dtype}`,
      );
      fed.set(input, value);
    }
    const outputs = fetches.map((fetch) => {
      const output = this.#pendingFetches.get(fetch);
      ensure(output, () => `${fetch.name} was not declared as a fetch, or has been fetched already`);
      return output;
    });
    const isLast = fed.size === this.#pendingFeeds.size && new Set(fetches).size === this.#pendingFetches.size;
    const targets = isLast ? this.#whole.targets.filter((node) => !this.#finished.has(node)) : [];
    const nodes = new Set(prune([...this.#values.keys(), ...fed.keys()], outputs, targets));
    for (const [output, input] of this.#pendingFeeds) {
      ensure(!nodes.has(input.node), () => `The fetches need ${output.name}, which has not been fed yet`);
    }
    for (const [input, value] of fed) this.#values.set(input, value.share(Owner.cache));
    for (const [output] of feeds) this.#pendingFeeds.delete(output);
    for (const fetch of fetches) this.#pendingFetches.delete(fetch);
    this.#isOver = true;
    try {
      const results = this.#run(nodes, outputs, targets);
      this.#isOver = isLast;
      return results;
    } finally {
      if (this.#isOver) this.dispose();
    }
  }

  #run(nodes: ReadonlySet<GraphNode>, outputs: readonly Output[], targets: readonly GraphNode[]): Tensor[] {
    const { name, graph, nodes: all } = this.#whole;
    for (const node of nodes) if (!this.#conditional.has(node)) this.#finished.add(node);
    for (const node of surelyLive(nodes, outputs)) if (kindOf(node) !== "Switch") this.#finished.add(node);
    const rest = all.filter((node) => !this.#finished.has(node));
    const wanted = new Set([...rest.flatMap(({ inputs }) => inputs), ...this.#pendingFetches.values()]);
    const kept = [...wanted].filter((output) => this.#finished.has(output.node) && !this.#values.has(output));
    const stage = callable({ name, graph, inputs: [...this.#values.keys()], outputs: [...outputs, ...kept], targets });
    return scoped(() => {
      const results = stage.call([...this.#values.values()]);
      for (const [position, output] of kept.entries())
        this.#values.set(output, results[outputs.length + position].share(Owner.cache));
      for (const { controlInputs } of rest) {
        const waiting = controlInputs.filter((control) => !this.#finished.has(control));
        controlInputs.splice(0, controlInputs.length, ...waiting);
      }
      return results.slice(0, outputs.length);
    });
  }

  dispose(): void {
    dispose(this.#values);
    this.#values.clear();
    this.#whole.graph.dispose();
  }
}
