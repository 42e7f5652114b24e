// Recovers the loops of a TensorFlow 1 graph. Each frame becomes a list of units that run in order once for each
// iteration, and is itself one unit of the frame around it, so running needs no queue and no counts.
import { ensure, StatusError } from "../../tensor/index.ts";
import { MAX_CALL_DEPTH } from "../function.ts";
import type { GraphNode, Output } from "../graph.ts";
import { Schedule } from "../schedule.ts";

const KINDS = ["Switch", "Merge", "Enter", "Exit", "NextIteration", "ControlTrigger"] as const;

/** Which primitive of control flow the node is, if any. */
export function kindOf({ op }: GraphNode): (typeof KINDS)[number] | undefined {
  return KINDS.find((kind) => op === kind || op === `Ref${kind}`);
}

/** Ordinary nodes in a row, which run as one schedule when all that they need from outside is live. */
export interface Block {
  readonly schedule: Schedule;
  readonly feeds: readonly Output[];
  readonly fetches: readonly Output[];
  readonly inputs: readonly Output[];
  readonly controlInputs: readonly GraphNode[];
}

export interface Unit {
  /** For a loop, its `Enter` nodes. */
  readonly nodes: GraphNode[];
  readonly loop?: Frame;
  block?: Block;
  /** The values that no later unit reads. */
  readonly lastUses: Output[];
}

export class Frame {
  readonly parent: Frame | undefined;
  readonly depth: number;
  readonly children = new Map<string, Frame>();
  readonly enters: GraphNode[] = [];
  /** The nodes that run in it, and the frames inside it. */
  readonly members = new Set<GraphNode | Frame>();
  readonly units: Unit[] = [];

  constructor(parent?: Frame) {
    this.parent = parent;
    this.depth = parent === undefined ? 0 : parent.depth + 1;
    if (this.depth > MAX_CALL_DEPTH) {
      throw new StatusError("RESOURCE_EXHAUSTED", `The graph's loops nest more than ${MAX_CALL_DEPTH} deep`);
    }
  }

  child(name: string): Frame {
    const child = this.children.get(name) ?? new Frame(this);
    this.children.set(name, child);
    return child;
  }
}

class Layout {
  readonly root = new Frame();
  readonly #nodes: ReadonlySet<GraphNode>;
  readonly #fed: ReadonlySet<Output>;
  readonly #fetched: ReadonlySet<Output>;
  /** The frame that sees each node's outputs, and for an `Exit` the one that it leaves. */
  readonly #frames = new Map<GraphNode, Frame>();
  readonly #exited = new Map<GraphNode, Frame>();

  constructor(nodes: readonly GraphNode[], feeds: readonly Output[], fetches: readonly Output[]) {
    this.#nodes = new Set(nodes);
    this.#fed = new Set(feeds);
    this.#fetched = new Set(fetches);
    for (const node of nodes) this.#place(node);
    for (const { node, name } of fetches)
      ensure(
        (this.#frames.get(node) ?? this.root) === this.root,
        () => `${name} is inside a loop, and cannot be fetched`,
      );
    this.#arrange(this.root);
  }

  #sourcesOf({ inputs, controlInputs }: GraphNode): GraphNode[] {
    const producers = inputs.filter((input) => !this.#fed.has(input)).map(({ node }) => node);
    return [...producers, ...controlInputs].filter((node) => this.#nodes.has(node) && kindOf(node) !== "NextIteration");
  }

  #place(node: GraphNode): void {
    const frames = new Set(this.#sourcesOf(node).map((source) => this.#frames.get(source)));
    if (node.inputs.some((input) => this.#fed.has(input))) frames.add(this.root);
    const [frame = this.root] = frames;
    ensure(frames.size <= 1, () => `Node ${node.name} has inputs from different loop frames`);
    const kind = kindOf(node);
    ensure(frame.parent || (kind !== "Exit" && kind !== "NextIteration"), () => `Node ${node.name} is in no loop`);
    if (kind === "Enter") {
      const loop = frame.child(node.attrs.frame_name as string);
      loop.enters.push(node);
      // A loop takes the place of its last `Enter`, by when its inputs are there.
      frame.members.delete(loop);
      frame.members.add(loop);
      this.#frames.set(node, loop);
      return;
    }
    frame.members.add(node);
    this.#frames.set(node, kind === "Exit" ? (frame.parent as Frame) : frame);
    if (kind === "Exit") this.#exited.set(node, frame);
  }

  #ordered(frame: Frame): Set<GraphNode | Frame> {
    const ordered = new Set<GraphNode | Frame>();
    const open = new Set<GraphNode | Frame>();
    const visit = (member: GraphNode | Frame) => {
      if (ordered.has(member) || !frame.members.has(member)) return;
      const readers = member instanceof Frame ? member.enters : [member];
      ensure(!open.has(member), () => `Node ${readers[0].name} depends on the end of a loop that depends on it`);
      open.add(member);
      for (const source of readers.flatMap((node) => this.#sourcesOf(node))) visit(this.#exited.get(source) ?? source);
      ordered.add(member);
    };
    frame.members.forEach(visit);
    return ordered;
  }

  #arrange(frame: Frame): void {
    const { units } = frame;
    for (const member of this.#ordered(frame)) {
      const last = units.at(-1);
      if (member instanceof Frame) units.push({ nodes: member.enters, loop: member, lastUses: [] });
      else if (last && !kindOf(member) && !kindOf(last.nodes[0])) last.nodes.push(member);
      else units.push({ nodes: [member], lastUses: [] });
    }
    const lastReaders = new Map<Output, Unit>();
    for (const unit of units)
      for (const input of unit.nodes.flatMap(({ inputs }) => inputs)) lastReaders.set(input, unit);
    for (const [output, unit] of lastReaders) if (!this.#fetched.has(output)) unit.lastUses.push(output);
    for (const unit of units) {
      const escapes = (output: Output) => this.#fetched.has(output) || (lastReaders.get(output) ?? unit) !== unit;
      if (unit.loop !== undefined) this.#arrange(unit.loop);
      else if (!kindOf(unit.nodes[0])) unit.block = this.#blockOf(unit.nodes, escapes);
    }
  }

  #blockOf(nodes: readonly GraphNode[], escapes: (output: Output) => boolean): Block {
    const members = new Set(nodes);
    const isOutside = (input: Output) => this.#fed.has(input) || !members.has(input.node);
    const inputs = [...new Set(nodes.flatMap((node) => node.inputs))].filter(isOutside);
    const controlInputs = nodes.flatMap((node) => node.controlInputs).filter((node) => !members.has(node));
    // A schedule makes better use of a constant that it knows to be one.
    const feeds = inputs.filter((input) => input.node.op !== "Const" || this.#fed.has(input));
    const constants = inputs.filter((input) => !feeds.includes(input)).map(({ node }) => node);
    const fetches = nodes.flatMap((node) => node.outputs).filter((output) => escapes(output) && !isOutside(output));
    return { schedule: new Schedule([...constants, ...nodes], feeds, fetches), feeds, fetches, inputs, controlInputs };
  }
}

/** The outermost frame of `nodes`. */
export function layOut(nodes: readonly GraphNode[], feeds: readonly Output[], fetches: readonly Output[]): Frame {
  return new Layout(nodes, feeds, fetches).root;
}
