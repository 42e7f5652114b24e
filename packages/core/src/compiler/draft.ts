// A kernel that still names nodes and has only constant sizes, in one form for all kinds.
import {
  type Axis,
  axis,
  type Expression,
  type Formula,
  flatten,
  type Kernel,
  type Node,
  pointCount,
  reduction,
  rewriter,
  type ScatterKernel,
  unflatten,
} from "../ir/index.ts";
import { type Shape, stridesOf } from "../tensor/index.ts";
import type { Group } from "./grouping.ts";
import type { Task } from "./tasks.ts";

export interface Draft {
  readonly kind: Kernel["kind"];
  /** The kernel's `axes`, then by kind: `rowAxes`; `[along]`; `sliceAxes`; or `[along]` and `[rank]`. */
  readonly axisLists: readonly (readonly Axis[])[];
  readonly targets: readonly Node[];
  /** An index and a value for each target, then a scatter's guard, or a scan's `combine`, `earlier`, `later` and `identity`. */
  readonly expressions: readonly Expression[];
  readonly reducer?: ScatterKernel["reducer"];
  /** It runs again for other blocks of rows, with other offsets. */
  readonly isBlock?: boolean;
}

export function draftOf(group: Group, stored: readonly Task[]): Draft {
  const [{ node, expressions }] = group.tasks;
  const { primitive } = node;
  const targets = [node];
  switch (primitive.kind) {
    case "scan": {
      const { axes, along, combine, earlier, later, identity } = primitive;
      return {
        kind: "scan",
        axisLists: [axes, [along]],
        targets,
        expressions: [...expressions, combine, earlier, later, identity],
      };
    }
    case "scatter":
      return {
        kind: "scatter",
        axisLists: [primitive.axes, primitive.sliceAxes],
        targets,
        expressions,
        reducer: primitive.reducer,
      };
    case "sort":
      return { kind: "sort", axisLists: [primitive.axes, [primitive.along], [primitive.rank]], targets, expressions };
    default:
      return mapDraft(group, stored);
  }
}

/** Axes over `size` points, cut wherever one of `strides` has a boundary that agrees with those before it. */
function commonAxes(size: number, strides: readonly number[]): { axes: Axis[]; position: Expression } {
  const cuts = [size, 1];
  for (const stride of strides) {
    const nests = cuts.every((cut) => cut !== stride && Math.max(cut, stride) % Math.min(cut, stride) === 0);
    if (nests && stride < size) cuts.push(stride);
  }
  cuts.sort((a, b) => b - a);
  const shape = size === 1 ? [] : cuts.slice(1).map((cut, position) => cuts[position] / cut);
  const axes = shape.map((extent) => axis(extent));
  return { axes, position: flatten(axes, shape) };
}

function extentsOf(axes: readonly Axis[]): Shape {
  return axes.map((each) => pointCount([each]));
}

function mapDraft({ tasks, rows, width }: Group, stored: readonly Task[]): Draft {
  const isPerRow = ({ node }: Task) => node.size === rows;
  const strides = tasks.flatMap((task) =>
    stridesOf(task.node.shape).map((stride) => stride * (isPerRow(task) ? width : 1)),
  );
  const reductionStrides = tasks.flatMap(({ reductions }) =>
    reductions.flatMap(({ axes }) => stridesOf(extentsOf(axes))),
  );
  const outer = commonAxes(
    rows,
    strides.filter((stride) => stride % width === 0).map((stride) => stride / width),
  );
  const inner = commonAxes(width, [...strides, ...reductionStrides]);
  const elementPosition = flatten([outer.position, inner.position], [rows, width]);

  const values = new Map<Node, Expression>();
  const results = new Map<Task, Expression[]>();
  for (const task of tasks) {
    const variables = [...(task.node.primitive as Formula).coordinates];
    const positions = unflatten(isPerRow(task) ? outer.position : elementPosition, task.node.shape);
    for (const { axes } of width > 1 ? task.reductions : []) {
      variables.push(...axes);
      positions.push(...unflatten(inner.position, extentsOf(axes)));
    }
    const place = rewriter((expression, rewrite) => {
      if (expression.kind === "axis") return positions[variables.indexOf(expression)];
      // Grouping has checked that a load of a member wants just this value.
      if (expression.kind === "load") return values.get(expression.source as Node);
      if (expression.kind !== "reduce" || width === 1) return undefined;
      return reduction(expression.reducer, inner.axes, rewrite(expression.operands[0]));
    });
    const [index, value] = task.expressions.map(place);
    results.set(task, [index, value]);
    if (task.target === task.node) values.set(task.node, value);
  }
  // With nothing stored for each element, the rows' reductions are all that is left.
  const rowAxes = stored.every(isPerRow) ? [] : inner.axes;
  return {
    kind: "map",
    isBlock: tasks.some(({ node }) => (node.primitive as Formula).isBlock),
    axisLists: [outer.axes, rowAxes],
    targets: stored.map(({ target }) => target),
    expressions: stored.flatMap((task) => results.get(task) as Expression[]),
  };
}
