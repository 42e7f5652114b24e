// Which ops each kernel of a plan computes. Plans do not keep that, so that it costs nothing until someone asks: the
// window is fused once more, with each op noting the nodes that it makes.
import { type Apply, type Compiler, computedBy, type Operation, type Plan } from "../../compiler/index.ts";
import { type LazyTensor, type Node, nextId, underlying } from "../../ir/index.ts";
import type { Shape } from "../../tensor/index.ts";

export interface Attribution {
  /** In the order of their calls. */
  readonly ops: string[];
  readonly inputShapes: Shape[];
  readonly outputShapes: Shape[];
}

/** One lowering of an op that is not made of others. It owns the nodes whose ids lie between `after` and `before`. */
interface Call {
  readonly operation: Operation;
  readonly inputs: readonly Node[];
  readonly after: number;
  readonly before: number;
}

/** Gives stand-ins for operations, which add to `calls` as they are lowered. */
function noting(calls: Call[]): (operation: Operation) => Operation {
  // Lowerings are shared by the identity of their operation, so each has one stand-in.
  const standIns = new Map<Operation, Operation>();
  const standInFor = (operation: Operation): Operation => {
    const lower = (operands: readonly LazyTensor[], apply: Apply) => {
      const after = nextId();
      let isComposite = false;
      const results = operation.lower(operands, (inner, given) => {
        isComposite = true;
        return apply(standInFor(inner), given);
      });
      const inputs = operands.map(({ parts }) => underlying(parts[0]));
      if (!isComposite) calls.push({ operation, inputs, after, before: nextId() });
      return results;
    };
    const { name, weight, inputs, outputs } = operation;
    const standIn = standIns.get(operation) ?? { name, weight, inputs, outputs, lower };
    standIns.set(operation, standIn);
    return standIn;
  };
  return standInFor;
}

/** Bisects `calls`, which are in the order of their ids. */
function ownerOf(calls: readonly Call[], { id }: Node): Call | undefined {
  let [low, high] = [0, calls.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (calls[middle].before < id) low = middle + 1;
    else high = middle;
  }
  return calls[low]?.after < id ? calls[low] : undefined;
}

/** An entry for each step of `plan`. */
export function attribute(compiler: Compiler, plan: Plan): Attribution[] {
  const calls: Call[] = [];
  const standInFor = noting(calls);
  const { program, demands } = plan.parts.origin;
  const instructions = program.instructions.map((each) => ({ ...each, operation: standInFor(each.operation) }));
  const { graph, inlined, groups } = compiler.fuse({ ...program, instructions }, demands);
  const ownersOf = (nodes: Iterable<Node>) => [...nodes].flatMap((node) => ownerOf(calls, node) ?? []);

  const kernels = groups.map(({ group, stored }) => {
    const nodes = computedBy(group.tasks, graph, inlined);
    const reads = new Set(group.tasks.flatMap(({ loads }) => loads.map(({ source }) => source)));
    // A kernel may store several pieces of one tensor.
    const targets = [...new Set(stored.map(({ target }) => target))];
    return { members: new Set(ownersOf(nodes)), targets, reads };
  });

  // A rewrite, such as attention's, leaves no node of some ops. Those belong to the kernels that their readers are in.
  const placed = new Set(kernels.flatMap(({ members }) => [...members]));
  for (const { members } of kernels) {
    for (const { inputs } of members) for (const call of ownersOf(inputs)) if (!placed.has(call)) members.add(call);
  }
  // It also makes kernels with no node of any op, which are parts of the kernel that reads them.
  for (const kernel of kernels.toReversed()) {
    if (kernel.members.size > 0) continue;
    const reader = kernels.find(({ reads }) => kernel.targets.some((target) => reads.has(target)));
    kernel.members = reader?.members ?? kernel.members;
  }

  return kernels.map(({ members, targets }) => {
    const ordered = [...members].sort((a, b) => a.after - b.after);
    const inputs = new Map<Node, Shape>();
    for (const { operation, inputs: nodes } of ordered) {
      for (const [position, node] of nodes.entries()) {
        if (!members.has(ownerOf(calls, node) as Call)) inputs.set(node, operation.inputs[position].shape);
      }
    }
    return {
      ops: ordered.map(({ operation }) => operation.name),
      inputShapes: [...inputs.values()],
      outputShapes: targets.map(({ shape }) => shape),
    };
  });
}
