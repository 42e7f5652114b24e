// Walking the graph of primitives.
import { type Expression, type Load, loadsOf, Node, type Piece, underlying } from "../ir/index.ts";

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

/** Every node that `roots` need, with its loads, producers first. Reshapes are seen through. */
export function reachableFrom(roots: readonly Node[]): Map<Node, Load[]> {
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

export function inputNode(dtype: Node["dtype"], length: number): Node {
  return new Node(dtype, [length], { kind: "input" });
}
