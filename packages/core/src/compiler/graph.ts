// Walking the graph of primitives.
import { type Expression, type Load, loadsOf, Node, type Piece, underlying } from "../ir/index.ts";

/** Nodes with their loads, producers first. */
export type Graph = ReadonlyMap<Node, Load[]>;

export function sourceOf(load: Load): Node {
  return underlying(load.source as Node);
}

export function piecesOf({ primitive }: Node): readonly Piece[] {
  if (primitive.kind === "assemble") return primitive.pieces;
  return primitive.kind === "scatter" ? [primitive.initial] : [];
}

/** The expressions of `node` that may read other nodes, apart from its pieces. */
export function expressionsOf({ primitive }: Node): Expression[] {
  switch (primitive.kind) {
    case "formula":
      return [primitive.body];
    case "scatter":
      return [primitive.index, primitive.value, primitive.guard];
    case "scan":
    case "sort":
      return [primitive.index, primitive.value];
    default:
      return [];
  }
}

/** Every node that `roots` need. Reshapes are seen through. */
export function reachableFrom(roots: readonly Node[]): Graph {
  const loads = new Map<Node, Load[]>();
  const pending = new Set(roots.map(underlying));
  for (const node of pending) {
    const own = loadsOf(expressionsOf(node));
    loads.set(node, own);
    for (const load of own) pending.add(sourceOf(load));
    for (const { formula } of piecesOf(node)) pending.add(formula);
  }
  return new Map([...loads].sort(([a], [b]) => a.id - b.id));
}

/** Adds `item` to the list under `key`, unless it is the last there already. */
export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list === undefined) lists.set(key, [item]);
  else if (list.at(-1) !== item) list.push(item);
}

export function inputNode(dtype: Node["dtype"], length: number): Node {
  return new Node(dtype, [length], { kind: "input" });
}
