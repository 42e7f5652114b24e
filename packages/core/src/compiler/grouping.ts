// Fusion, part two: tasks that walk the same elements, or the same rows, share a kernel.
import {
  type Axis,
  type Expression,
  type Formula,
  flatten,
  type Load,
  linear,
  loadsOf,
  type Node,
  pointCount,
  quotient,
  strideOf,
  TRUE,
} from "../ir/index.ts";
import { sameShape } from "../tensor/index.ts";
import { append } from "./graph.ts";
import { costOf, MAX_KERNEL_COST } from "./inlining.ts";
import type { Task } from "./tasks.ts";

/** A row kernel gives a row to one worker, so very long rows are fused only when there are many. */
const MAX_LONE_ROW_WIDTH = 16_384;
const MANY_ROWS = 64;
const MAX_SECOND_COLUMN_LENGTH = 256;
/** The least that a piece costs, which bounds the stores of a kernel that only joins tensors. */
const PIECE_COST = 8;
/** How many of an input's latest readers are tried as siblings. */
const SIBLING_CANDIDATES = 4;

/** The iteration space of a kernel: `rows` points, each with `width` elements. */
interface Space {
  readonly rows: number;
  readonly width: number;
}

/** The tasks of one kernel. Each has a value for every row or, in a row kernel, for every element. */
export class Group implements Space {
  readonly order: number;
  readonly tasks: Task[] = [];
  /** What its tasks compute and may pass to each other in registers. */
  readonly members = new Set<Node>();
  readonly reads = new Set<Node>();
  rows: number;
  width = 1;
  cost = 0;
  readonly #parts = new Set<Expression>();
  /** The length of its reductions, which all have one; 0 if it has none. */
  reductionLength = 0;
  readonly isContraction: boolean;

  constructor(order: number, first: Task) {
    this.order = order;
    this.rows = first.node.size;
    this.isContraction = isContraction(first);
  }

  /** What the kernel computes already is free. */
  addedCost({ parts, node, target }: Task): number {
    const cost = costOf(parts.filter((part) => !this.#parts.has(part)));
    return node === target ? cost : Math.max(cost, PIECE_COST);
  }

  add(task: Task, { rows, width }: Space): void {
    for (const { source } of task.loads) if (!this.members.has(source as Node)) this.reads.add(source as Node);
    this.tasks.push(task);
    if (task.target === task.node) this.members.add(task.node);
    this.rows = rows;
    this.width = width;
    this.cost += this.addedCost(task);
    for (const part of task.parts) this.#parts.add(part);
    this.reductionLength ||= reductionLengthOf(task);
  }
}

function isContraction({ reductions }: Task): boolean {
  return reductions.some((reduction) => reduction.isContraction);
}

/** 0 for none, and NaN, which equals nothing, where they differ in length or nest. */
function reductionLengthOf({ reductions, node }: Task): number {
  if (reductions.length === 0) return 0;
  const { coordinates = [] } = node.primitive as Formula;
  const length = pointCount(reductions[0].axes);
  const isUniform = reductions.every(
    ({ axes, free }) => pointCount(axes) === length && free.every((variable) => coordinates.includes(variable)),
  );
  return isUniform ? length : Number.NaN;
}

function isFormula({ node }: Task): boolean {
  return node.primitive.kind === "formula";
}

/** The space that `group` would have with `task` in it, if their sizes allow one. */
function jointSpace(group: Group, task: Task): Space | undefined {
  const { rows, width, reductionLength } = group;
  const { size } = task.node;
  const length = reductionLengthOf(task);
  if (group.isContraction) return length === 0 && !task.hasLoop && size === rows ? group : undefined;
  if (length !== 0 && length !== (reductionLength || length)) return undefined;
  if (size === rows || (length === 0 && size === rows * width)) return group;
  if (width > 1) return undefined;
  // A broadcast of the group's reductions, or a reduction of its elements, makes it a row kernel.
  const space = length === 0 ? { rows, width: reductionLength } : { rows: size, width: length };
  const isRowKernel = length === 0 ? size === rows * reductionLength : reductionLength === 0 && size * length === rows;
  return isRowKernel && suitsRowKernel(space) ? space : undefined;
}

function suitsRowKernel({ rows, width }: Space): boolean {
  return width <= MAX_LONE_ROW_WIDTH || rows >= MANY_ROWS;
}

/** Whether a reduction may follow one that it needs in the same kernel, where neither can be split into passes. */
function suitsSecondPass(task: Task): boolean {
  const width = reductionLengthOf(task);
  const innermost = task.reductions[0].axes.at(-1) as Axis;
  const isAlongRows = task.loads.every(({ operands }) => Math.abs(strideOf(operands[1], innermost)?.low ?? 2) <= 1);
  return isAlongRows ? suitsRowKernel({ rows: task.node.size, width }) : width <= MAX_SECOND_COLUMN_LENGTH;
}

/** Whether `load` wants just the value that the kernel has at hand when it computes `task`. */
function isAligned({ source, operands: [guard, index] }: Load, task: Task, { rows, width }: Space): boolean {
  const { node } = task;
  const position = flatten((node.primitive as Formula).coordinates, node.shape);
  const { size } = source as Node;
  if (guard !== TRUE) return false;
  if (size === node.size) return index === position;
  if (size === rows) return index === quotient(position, width);
  const reducing = task.reductions.filter(({ axes }) => axes.every((axis) => index.free.includes(axis)));
  return reducing.some(({ axes }) => {
    const extents = axes.map((axis) => pointCount([axis]));
    const element: Expression = linear([position, flatten(axes, extents)], [width, 1]);
    return index === element;
  });
}

class Grouper {
  readonly groups: Group[] = [];
  readonly #roots: ReadonlySet<Node>;
  readonly #maxBuffers: number;
  readonly #readers = new Map<Node, Task[]>();
  readonly #groupOfTask = new Map<Task, Group>();
  /** The last group to write each node, and the groups that use it. */
  readonly #writers = new Map<Node, Group>();
  readonly #users = new Map<Node, Group[]>();

  constructor(tasks: readonly Task[], roots: ReadonlySet<Node>, maxBuffers: number) {
    this.#roots = roots;
    this.#maxBuffers = maxBuffers;
    for (const task of tasks) for (const source of sourcesOf(task)) append(this.#readers, source, task);
    for (const task of tasks) this.#place(task);
  }

  /** Whether `task`'s value has to leave its group, supposing that `newcomer` joins it. */
  isStored(task: Task, group: Group, newcomer?: Task): boolean {
    if (task.target !== task.node || !isFormula(task) || this.#roots.has(task.node)) return true;
    const readers = this.#readers.get(task.node) ?? [];
    return readers.some((reader) => reader !== newcomer && this.#groupOfTask.get(reader) !== group);
  }

  #place(task: Task): void {
    const sources = sourcesOf(task);
    // Joining nothing earlier than the latest producer keeps the groups in a valid order.
    const latest = Math.max(-1, ...sources.map((source) => this.#writers.get(source)?.order ?? -1));
    const candidates = latest < 0 ? [] : [this.groups[latest]];
    for (const shared of [...sources, task.target]) {
      if (shared.size < task.node.size) continue;
      const siblings = (this.#users.get(shared) ?? []).slice(-SIBLING_CANDIDATES);
      candidates.push(...siblings.filter((sibling) => sibling.order > latest && isSibling(sibling, task)));
    }
    const previous = this.groups.at(-1);
    // Scalars that follow each other share a dispatch, even with no input in common.
    if (task.node.size === 1 && previous?.rows === 1 && previous.order > latest) candidates.push(previous);
    let group: Group | undefined;
    let space: Space | undefined;
    for (const candidate of isFormula(task) && !isContraction(task) ? candidates : []) {
      space = this.#spaceWith(candidate, task);
      if (space === undefined) continue;
      group = candidate;
      break;
    }
    if (group === undefined) {
      group = new Group(this.groups.length, task);
      this.groups.push(group);
    }
    group.add(task, space ?? group);
    this.#groupOfTask.set(task, group);
    if ((this.#writers.get(task.target)?.order ?? -1) < group.order) this.#writers.set(task.target, group);
    for (const node of [...sources, task.target]) append(this.#users, node, group);
  }

  #spaceWith(group: Group, task: Task): Space | undefined {
    if (!isFormula(group.tasks[0]) || group.cost + group.addedCost(task) > MAX_KERNEL_COST) return undefined;
    const space = jointSpace(group, task);
    if (space === undefined) return undefined;
    const inner = task.loads.filter(({ source }) => this.#writers.get(source as Node) === group);
    if (!inner.every((load) => group.members.has(load.source as Node) && isAligned(load, task, space)))
      return undefined;
    const isSecondPass = group.reductionLength > 0 && loadsOf(task.reductions).some((load) => inner.includes(load));
    if (isSecondPass && group.width === 1 && !suitsSecondPass(task)) return undefined;
    const buffers = new Set([
      ...group.reads,
      ...sourcesOf(task).filter((source) => !group.members.has(source)),
      task.target,
    ]);
    for (const member of group.tasks) if (this.isStored(member, group, task)) buffers.add(member.target);
    return buffers.size <= this.#maxBuffers ? space : undefined;
  }
}

/** Whether `task` walks its elements as `group` does, so that a shared input is read once. */
function isSibling(group: Group, task: Task): boolean {
  const isSameKind = group.reductionLength === reductionLengthOf(task) || group.width > 1;
  return !group.isContraction && isSameKind && group.tasks.some(({ node }) => sameShape(node.shape, task.node.shape));
}

function sourcesOf({ loads }: Task): Node[] {
  return [...new Set(loads.map(({ source }) => source as Node))];
}

/** The kernels in the order that they run, each with the tasks whose values it stores. */
export function groupTasks(tasks: readonly Task[], roots: ReadonlySet<Node>, maxBuffers: number) {
  const grouper = new Grouper(tasks, roots, maxBuffers);
  return grouper.groups.map((group) => ({
    group,
    stored: group.tasks.filter((task) => grouper.isStored(task, group)),
  }));
}
