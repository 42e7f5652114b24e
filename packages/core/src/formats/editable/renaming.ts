// The nodes of one graph, rewritten to join another.
import { ensure } from "../../tensor/index.ts";
import { FIRST_WITH_SCALAR_PLACEHOLDERS } from "../graph-def/import.ts";
import { indexOf, sourceOf } from "../graph-def/nodes.ts";
import { attrFromProto, attrToProto } from "../protobuf/attrs.ts";
import type { GraphDef, NodeDef } from "../protobuf/generated/graph_pb.ts";
import { COLOCATION_ATTR, COLOCATION_PREFIX, colocationsIn } from "./description.ts";

/** The index that stands for an operation as a control input. */
export const CONTROL = -1;

export interface Renaming {
  /** The new name of each node. One that has none is left out. */
  readonly names: ReadonlyMap<string, string>;
  /** The edge that is read in place of an output; or for the index `CONTROL`, the node that is waited for. */
  replacementOf(name: string, index: number): string | undefined;
  /** The nodes that all wait for. */
  readonly controlInputs?: readonly string[];
  readonly defaultDevice?: string;
  readonly allowsUnknownColocations?: boolean;
}

/** `late` are the nodes that loops' back edges come from. */
function inputsOf({ name: reader, input }: NodeDef, renaming: Renaming, late: ReadonlySet<string>): string[] {
  const data: string[] = [];
  const controls = new Set<string>();
  // A node that waits for another of these waits for `controlInputs` through it.
  let inherits = false;
  for (const edge of input) {
    const isControl = edge.startsWith("^");
    const [name, index] = [sourceOf(edge), isControl ? CONTROL : indexOf(edge)];
    const [renamed, replacement] = [renaming.names.get(name), renaming.replacementOf(name, index)];
    ensure(renamed ?? replacement, () => `Node ${reader} has the input ${edge}, but no node has that name`);
    ensure(isControl || controls.size === 0, () => `Node ${reader} has the input ${edge} after a control input`);
    inherits ||= replacement === undefined && !late.has(name);
    if (isControl) controls.add(`^${replacement ?? renamed}`);
    else data.push(replacement ?? `${renamed}:${index}`);
  }
  if (!inherits) for (const name of renaming.controlInputs ?? []) controls.add(`^${name}`);
  return [...data, ...controls];
}

function attrsOf({ name, op, attr: given }: NodeDef, renaming: Renaming, producer: number): NodeDef["attr"] {
  const { names, allowsUnknownColocations } = renaming;
  const attr = { ...given };
  const groups = colocationsIn(attr[COLOCATION_ATTR]).map((group) => {
    if (!group.startsWith(COLOCATION_PREFIX)) return group;
    const other = names.get(group.slice(COLOCATION_PREFIX.length));
    ensure(other || allowsUnknownColocations, () => `Node ${name} is to be placed with ${group}, which is unknown`);
    return other === undefined ? group : COLOCATION_PREFIX + other;
  });
  if (groups.length > 0) attr[COLOCATION_ATTR] = attrToProto(groups, { kind: "string", isList: true });
  const renamed = names.get(name) as string;
  if (/^(Ref)?Enter$/.test(op) && attr.frame_name && renamed.endsWith(`/${name}`)) {
    const frame = renamed.slice(0, -name.length) + attrFromProto(attr.frame_name);
    attr.frame_name = attrToProto(frame, { kind: "string", isList: false });
  }
  const shape = op === "Placeholder" && producer < FIRST_WITH_SCALAR_PLACEHOLDERS ? attr.shape?.value : undefined;
  if (shape?.case === "shape" && shape.value.dim.length === 0) attr.shape = attrToProto(null);
  return attr;
}

export function renamedNodes({ node: nodes, versions }: GraphDef, renaming: Renaming): NodeDef[] {
  const late = new Set(nodes.filter(({ op }) => op.endsWith("NextIteration")).map(({ name }) => name));
  return nodes
    .filter(({ name }) => renaming.names.has(name))
    .map((node) => ({
      ...node,
      name: renaming.names.get(node.name) as string,
      device: node.device || (renaming.defaultDevice ?? ""),
      input: inputsOf(node, renaming, late),
      attr: attrsOf(node, renaming, versions?.producer ?? 0),
    }));
}
