// Rewrites attention so that its scores never exist whole: as one kernel where the backend has one, and otherwise in
// blocks of rows. A backward pass computes its blocks anew.
import {
  type Backend,
  coordinatesFor,
  type Expression,
  type Formula,
  flatten,
  integer,
  LazyTensor,
  type Load,
  linear,
  load,
  loadsOf,
  map,
  Node,
  operation,
  type Primitive,
  pieceOf,
  REDUCER_OPERATORS,
  type Reduce,
  reduction,
  rewriter,
  Scalar,
  TRUE,
} from "../ir/index.ts";
import { append, type Graph, piecesOf, reachableFrom, sourceOf } from "./graph.ts";
import { Scores, type Trace } from "./scores.ts";
import { Expander } from "./tasks.ts";

/** A block may be this many times the size of the queries or keys, which gives the products long enough sides. */
const BLOCK_EXPANSION = 2;

const tensorOf = (node: Node) => new LazyTensor(node.dtype, [node]);

/** A range of rows, with the parts of transient nodes that lie in it. */
class Block {
  readonly #start: number;
  readonly #length: number;
  readonly #scores: Scores;
  readonly #parts = new Map<string, Node>();

  constructor(scores: Scores, start: number, length: number) {
    this.#scores = scores;
    this.#start = start;
    this.#length = length;
  }

  /** `node` with `axis` confined to the block. Where `axis` is reduced, that is a partial result. */
  partOf(node: Node, axis: Expression, { loads }: Trace): Node {
    const key = `${node.id} ${axis.id}`;
    const { cut, coordinates } = node.primitive as Formula;
    const part =
      this.#parts.get(key) ??
      cut?.(coordinates.indexOf(axis), this.#start, this.#length) ??
      this.#confine(node, axis, loads);
    this.#parts.set(key, part);
    return part;
  }

  #confine(node: Node, axis: Expression, loads: readonly Load[]): Node {
    const { axes, coordinates } = coordinatesFor([this.#length]);
    const row = coordinates[0].expression;
    const confine = rewriter((expression, rewrite) => {
      if (expression === axis) return linear([row, integer(this.#start)], [1, 1]);
      if (expression.kind === "reduce") {
        const confined = expression.axes.flatMap((each) => (each === axis ? axes : each));
        return reduction(expression.reducer, confined, rewrite(expression.operands[0]), expression.isContraction);
      }
      const read = expression as Load;
      const along = loads.includes(read) ? this.#scores.axisRead(read, axis) : undefined;
      if (along === undefined) return undefined;
      const source = sourceOf(read);
      const dimension = read.operands.indexOf(axis) - 1;
      const part = tensorOf(this.partOf(source, along, this.#scores.transient.get(source) as Trace));
      const [view] = part.reshape((read.source as Node).shape.with(dimension, this.#length)).parts;
      const [guard, ...at] = read.operands.map(rewrite);
      return load(view, guard, at.with(dimension, row));
    });
    const formula = node.primitive as Formula;
    const shape = node.shape.map((extent, at) => (formula.coordinates[at] === axis ? this.#length : extent));
    return new Node(node.dtype, shape, {
      ...formula,
      coordinates: formula.coordinates.map((each) => (each === axis ? row : each)),
      body: confine(formula.body),
      isBlock: true,
    });
  }
}

interface Result {
  readonly node: Node;
  readonly trace: Trace;
  readonly axis: Expression;
}

/** Computes `results` together, a block at a time. Gives the new nodes in the order that they must run. */
function computeInBlocks(scores: Scores, results: readonly Result[], rows: number, blockLength: number): Node[] {
  const order: Node[] = [];
  const primitives: Primitive[] = [];
  const totals: Node[] = [];
  for (let start = 0; start < rows; start += blockLength) {
    const block = new Block(scores, start, Math.min(blockLength, rows - start));
    for (const [position, { node, trace, axis }] of results.entries()) {
      const { coordinates, body } = node.primitive as Formula;
      let part = block.partOf(node, axis, trace);
      if (coordinates.includes(axis)) {
        const shifted = (at: readonly Expression[]) =>
          at.map((each, dimension) => linear([each, integer(coordinates[dimension] === axis ? start : 0)], [1, 1]));
        const piece = pieceOf(part, (at) => flatten(shifted(at), node.shape));
        const earlier = primitives[position];
        primitives[position] = {
          kind: "assemble",
          pieces: [...(earlier?.kind === "assemble" ? earlier.pieces : []), piece],
        };
      } else {
        const operator = REDUCER_OPERATORS[(body as Reduce).reducer];
        const combine = (a: Scalar, b: Scalar) => new Scalar(operation(operator, [a.expression, b.expression]));
        if (start > 0) [part] = map(node.dtype, [totals[position], part].map(tensorOf), combine).parts;
        // Inlined, the running total would keep every partial result until the end.
        part.primitive = { ...(part.primitive as Formula), isStored: true };
        totals[position] = part;
        primitives[position] = part.primitive;
      }
      order.push(part);
    }
  }
  for (const [position, { node }] of results.entries()) node.primitive = primitives[position];
  return order;
}

/** Whether the backend takes all of `node` as one kernel. If so, `node` becomes that. */
function fuse(node: Node, inlined: ReadonlySet<Node>, backend: Backend): boolean {
  const formula = node.primitive as Formula;
  // Dropout's noise would have to exist whole.
  if ([...inlined].some(({ primitive }) => (primitive as Formula).cut)) return false;
  const body = backend.fuseAttention?.(new Expander(inlined, true).within([], [], TRUE)(formula.body));
  if (body === undefined || new Set(loadsOf([body]).map(sourceOf)).size >= backend.maxKernelBuffers) return false;
  node.primitive = { ...formula, body, isStored: true };
  return true;
}

/** The graph under `roots`, after redefining each result of attention whose scores have over `blockSize` elements. */
export function withoutWholeScores(roots: ReadonlySet<Node>, backend: Backend, blockSize: number): Graph {
  const graph = reachableFrom([...roots]);
  const scores = new Scores(graph, roots, blockSize);
  if (scores.results.size === 0) return graph;

  // Results can share blocks only if none needs another, which holds among those with equally many before them.
  const depths = new Map<Node, number>();
  const passes = new Map<string, Result[]>();
  for (const [node, loads] of graph) {
    const depth = Math.max(0, ...sourcesOf(node, loads).map((source) => depths.get(source) as number));
    const trace = scores.results.get(node);
    depths.set(node, trace ? depth + 1 : depth);
    if (trace === undefined || fuse(node, scores.behind([trace]), backend)) continue;
    const axis = trace.axes.reduce((longest, each) => (each.high >= longest.high ? each : longest));
    append(passes, `${depth} ${trace.weights?.id} ${axis.high}`, { node, trace, axis });
  }

  const blocks = new Map<Node, Node[]>();
  for (const results of passes.values()) {
    const [{ trace, axis }] = results;
    const product = trace.scores as Node;
    const operands = (graph.get(product) as Load[]).map((read) => BLOCK_EXPANSION * sourceOf(read).size);
    const count = Math.ceil(product.size / Math.max(blockSize, ...operands));
    const rows = axis.high + 1;
    const order = computeInBlocks(scores, results, rows, 4 * Math.ceil(rows / count / 4));
    for (const { node } of results) blocks.set(node, order);
  }
  return producersFirst(reachableFrom([...roots]), blocks);
}

function sourcesOf(node: Node, loads: readonly Load[]): Node[] {
  return [...loads.map(sourceOf), ...piecesOf(node).map(({ formula }) => formula)];
}

/** Moves the new nodes, which come last, to where the first of their results stands. */
function producersFirst(graph: Graph, blocks: ReadonlyMap<Node, readonly Node[]>): Graph {
  const ordered = new Map<Node, Load[]>();
  const visit = (node: Node): void => {
    const loads = graph.get(node);
    if (loads === undefined || ordered.has(node)) return;
    blocks.get(node)?.forEach(visit);
    sourcesOf(node, loads).forEach(visit);
    ordered.set(node, loads);
  };
  for (const node of graph.keys()) visit(node);
  return ordered;
}
