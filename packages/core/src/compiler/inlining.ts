// Fusion, part one: a node is inlined into its readers unless that would repeat real work.
import {
  type Backend,
  type Expression,
  type Formula,
  type Load,
  type Node,
  pointCount,
  postOrder,
  TRUE,
} from "../ir/index.ts";
import { expressionsOf, type Graph, piecesOf, sourceOf } from "./graph.ts";

/** Bounds the size of a kernel, and with it compile time and the depth of recursion. In operations. */
export const MAX_KERNEL_COST = 256;
/** A call expands to about this many operations. */
const CALL_COST = 8;
/** Index arithmetic and guards pile up through a chain of views, so they count towards that bound. */
const VIEW_COST = 4;
const GUARD_COST = 12;
/** Repeating this much for each reader is cheaper than a trip through memory. */
const CHEAP_COST = 2;
/** The same for what reads no memory or is a scalar, where storing would cost a whole dispatch. */
const CHEAP_UNIFORM_COST = 24;

export function costOf(expressions: readonly Expression[]): number {
  let cost = 0;
  for (const { kind, type } of expressions) {
    if (kind === "call") cost += CALL_COST;
    else if (kind === "reduce" || (kind === "operation" && type !== "bool")) cost++;
  }
  return cost;
}

interface Facts {
  readonly loads: readonly Load[];
  readonly cost: number;
  /** A formula with no reduction or loop. */
  readonly isMap: boolean;
  /** It only moves elements, or makes a constant. */
  readonly isView: boolean;
  readonly hasContraction: boolean;
  readonly hasCall: boolean;
  /** Its cost together with all that it reads, if none of that is memory; otherwise infinite. */
  readonly costFromNothing: number;
  /** How many times its elements would be computed if it were inlined. */
  visits: number;
  /** Whether a reduction or loop would then compute it. */
  isReadInLoop: boolean;
  /** Whether a reader wants only a part of it. */
  isSliced: boolean;
}

function factsOf(node: Node, loads: readonly Load[], known: ReadonlyMap<Node, Facts>): Facts {
  const expressions = postOrder(expressionsOf(node));
  const { primitive } = node;
  const isFormula = primitive.kind === "formula" && !primitive.isStored;
  const isMap = isFormula && expressions.every(({ kind }) => kind !== "reduce" && kind !== "loop");
  const cost = costOf(expressions);
  const costOfSource = (load: Load) => (known.get(sourceOf(load)) as Facts).costFromNothing;
  // A slice's offsets are loads too, but of parameters.
  const indexCost = loads.slice(0, -1).reduce((sum, load) => sum + costOfSource(load), cost);
  const isMove = isMap && primitive.body.kind === "load" && (loads.length === 1 || indexCost <= CHEAP_UNIFORM_COST);
  const isView = isMove || (isMap && loads.length === 0 && cost === 0);
  const hasContraction = expressions.some((expression) => expression.kind === "reduce" && expression.isContraction);
  const upstream = loads.reduce((sum, load) => sum + costOfSource(load), 0);
  const costFromNothing = isMap ? cost + upstream : Number.POSITIVE_INFINITY;
  const hasCall = expressions.some(({ kind }) => kind === "call");
  const demand = { visits: 0, isReadInLoop: false, isSliced: false };
  return { loads, cost, isMap, isView, hasContraction, hasCall, costFromNothing, ...demand };
}

/** How many times `load` is evaluated for each element of `node`. */
function repeatsOf(node: Node, load: Load, { hasContraction }: Facts): number {
  // A tile of a contraction reads its operands again and again.
  if (hasContraction) return Number.POSITIVE_INFINITY;
  const { primitive } = node;
  if (primitive.kind === "scatter") return pointCount([...primitive.axes, ...primitive.sliceAxes]) / node.size;
  // A sort may read its keys in every pass.
  if (primitive.kind !== "formula") return primitive.kind === "sort" ? Number.POSITIVE_INFINITY : 1;
  let repeats = 1;
  for (const variable of load.free) {
    if (variable.kind === "variable") return Number.MAX_SAFE_INTEGER;
    if (!primitive.coordinates.includes(variable)) repeats *= pointCount([variable]);
  }
  return repeats;
}

function isWorthInlining(node: Node, facts: Facts): boolean {
  const { isMap, isView, visits, cost, loads, costFromNothing } = facts;
  if (!isMap || isView) return isView;
  if (visits <= node.size) return true;
  if (visits === Number.POSITIVE_INFINITY || facts.hasCall) return false;
  if (costFromNothing <= CHEAP_UNIFORM_COST) return true;
  if (node.size === 1) return cost <= CHEAP_UNIFORM_COST;
  // Inside a window or a sum, even a cheap map is better off as its producer's epilogue.
  if (cost > CHEAP_COST || facts.isReadInLoop) return false;
  if (visits >= 4 * node.size) return loads.length === 1;
  // Storing its one operand instead is no worse, and other readers may share that: a backward pass then keeps less.
  const [operand, ...others] = loads.map(sourceOf).filter(({ size }) => size > 1);
  return (
    others.length === 0 &&
    operand?.size === node.size &&
    operand.dtype === node.dtype &&
    operand.primitive.kind === "formula"
  );
}

/** A matrix-vector product that is read in slices, as a recurrent cell's gates are, can be computed by its readers. */
function isSlicedProduct(node: Node, { hasContraction, loads, visits, isSliced, isReadInLoop }: Facts): boolean {
  const { coordinates, isStored } = node.primitive as Formula;
  const isByVector = () => loads.some(({ free }) => !free.some((variable) => coordinates.includes(variable)));
  return hasContraction && isSliced && !isStored && !isReadInLoop && visits <= node.size && isByVector();
}

export interface Inlining {
  /** Producers first. */
  readonly nodes: readonly Node[];
  /** A view may be inlined and a root as well. */
  readonly inlined: ReadonlySet<Node>;
}

export function chooseInlining(
  graph: Graph,
  roots: ReadonlySet<Node>,
  { maxKernelBuffers, readSync }: Backend,
): Inlining {
  const facts = new Map<Node, Facts>();
  for (const [node, loads] of graph) facts.set(node, factsOf(node, loads, facts));
  const nodes = [...facts.keys()];
  const pieces = new Set<Node>(nodes.flatMap(piecesOf).map(({ formula }) => formula));
  const inlined = new Set<Node>();
  // On a device that is waited for, a dispatch costs more than the matrix-vector schedule gains.
  const savesDispatches = readSync === undefined;
  for (const node of nodes.toReversed()) {
    const own = facts.get(node) as Facts;
    const isComputed = roots.has(node) || pieces.has(node);
    const isWorthIt = isWorthInlining(node, own) || (savesDispatches && isSlicedProduct(node, own));
    if (!pieces.has(node) && (isComputed ? own.isView : isWorthIt)) inlined.add(node);
    const isInlined = inlined.has(node);
    const evaluations = isInlined ? own.visits + (isComputed ? node.size : 0) : node.size;
    for (const load of own.loads) {
      const source = facts.get(sourceOf(load)) as Facts;
      const repeats = repeatsOf(node, load, own);
      source.visits += evaluations * repeats;
      source.isReadInLoop ||= repeats > 1 || (isInlined && own.isReadInLoop);
      source.isSliced ||= node.size < sourceOf(load).size || (isInlined && own.isSliced);
    }
  }
  enforceLimits(facts, inlined, maxKernelBuffers - 1);
  return { nodes, inlined };
}

/** Stops inlining where a kernel would grow too long, or read too many buffers. */
function enforceLimits(facts: ReadonlyMap<Node, Facts>, inlined: Set<Node>, maxReads: number): void {
  const totals = new Map<Node, { reads: Set<Node>; cost: number }>();
  const totalOf = (node: Node) => (inlined.has(node) && totals.get(node)) || { reads: new Set([node]), cost: 0 };
  for (const [node, { loads, cost, isView }] of facts) {
    const sources = loads.map(sourceOf);
    const guardCount = loads.filter(({ operands }) => operands[0] !== TRUE).length;
    const indexing = (isView && loads.length > 0 ? VIEW_COST : 0) + GUARD_COST * guardCount;
    for (;;) {
      const parts = sources.map(totalOf);
      const reads = new Set(parts.flatMap((part) => [...part.reads]));
      const total = parts.reduce((sum, part) => sum + part.cost, Math.max(cost + indexing, 1));
      totals.set(node, { reads, cost: total });
      if (reads.size <= maxReads && total <= MAX_KERNEL_COST) break;
      const weights = parts.map((part) => (reads.size > maxReads ? part.reads.size - 1 : part.cost));
      const heaviest = Math.max(...weights);
      if (heaviest <= 0) break;
      inlined.delete(sources[weights.indexOf(heaviest)]);
    }
  }
}
