// Decides when each buffer is made and freed, and which dying input an output can overwrite.
import { dependsOn, type Load, loadsOf, type Node, TRUE } from "../ir/index.ts";
import { DTYPES } from "../tensor/index.ts";
import type { Draft } from "./draft.ts";
import type { Launch } from "./kernel-cache.ts";
import type { Handover, PlanStep } from "./plan.ts";
import { Template } from "./template.ts";

export class BufferPlanner {
  readonly #positions = new Map<Node, number>();
  #positionCount: number;
  readonly #lastUses = new Map<Node, Draft>();
  readonly #lastWrites = new Map<Node, number>();
  readonly #stepNumbers = new Map<Draft, number>();
  readonly #loads = new Map<Draft, Load[]>();
  /** Nodes that outlive the plan. */
  readonly #kept: ReadonlySet<Node>;

  constructor(drafts: readonly Draft[], inputs: readonly Node[], kept: ReadonlySet<Node>) {
    for (const [position, input] of inputs.entries()) this.#positions.set(input, position);
    this.#positionCount = inputs.length;
    this.#kept = kept;
    for (const [step, draft] of drafts.entries()) {
      this.#stepNumbers.set(draft, step);
      for (const target of draft.targets) this.#lastWrites.set(target, step);
      const loads = loadsOf(draft.expressions);
      this.#loads.set(draft, loads);
      for (const node of [...draft.targets, ...loads.map(({ source }) => source as Node)])
        this.#lastUses.set(node, draft);
    }
  }

  #positionOf(node: Node): number {
    return this.#positions.get(node) as number;
  }

  #diesIn(node: Node, draft: Draft): boolean {
    return this.#lastUses.get(node) === draft && !this.#kept.has(node);
  }

  /** For each target that can have one, a dying node that the kernel reads only where it writes that target. */
  #donorsFor(draft: Draft): Map<Node, Node> {
    const donors = new Map<Node, Node>();
    const loads = this.#loads.get(draft) as Load[];
    const [, rowAxes] = draft.axisLists;
    for (const [position, target] of draft.kind === "map" ? draft.targets.entries() : []) {
      const index = draft.expressions[2 * position];
      // Packed words and a row's shared values are read by other workers than the one that writes them.
      const isPrivate = DTYPES[target.dtype].bytes >= 4 && (rowAxes.length === 0 || dependsOn(index, rowAxes));
      if (!isPrivate || target.primitive.kind === "assemble") continue;
      const isInPlace = (node: Node) =>
        loads.every(({ source, operands }) => source !== node || (operands[0] === TRUE && operands[1] === index));
      const donor = loads
        .map(({ source }) => source as Node)
        .filter((node) => node.dtype === target.dtype && node.size === target.size && node.primitive.kind !== "literal")
        .find((node) => this.#diesIn(node, draft) && ![...donors.values()].includes(node) && isInPlace(node));
      if (donor !== undefined) donors.set(target, donor);
    }
    return donors;
  }

  /** The step for the next draft in order. */
  stepFor(draft: Draft, compile: (template: Template) => Launch): PlanStep {
    const donors = this.#donorsFor(draft);
    const template = new Template(draft, donors);
    const allocations: PlanStep["allocations"][number][] = [];
    for (const [target, donor] of donors) this.#positions.set(target, this.#positionOf(donor));
    for (const node of template.nodes) {
      if (this.#positions.has(node)) continue;
      const position = this.#positionCount++;
      const data = node.primitive.kind === "literal" ? node.primitive.data : undefined;
      this.#positions.set(node, position);
      allocations.push({ position, dtype: node.dtype, length: node.size, data });
    }
    const [, value] = draft.expressions;
    const isCopyOntoItself =
      draft.targets.length === 1 && donors.size === 1 && value.kind === "load" && template.nodes.length === 1;
    return {
      allocations,
      launch: isCopyOntoItself ? undefined : compile(template),
      buffers: template.nodes.map((node) => this.#positionOf(node)),
      targets: draft.targets.map((node) => this.#positionOf(node)),
      frees: template.nodes.filter((node) => this.#diesIn(node, draft)).map((node) => this.#positionOf(node)),
    };
  }

  /** When an output is complete, or an input has last been read; `undefined` for an input that no kernel reads. */
  handover(slot: number, node: Node): Handover | undefined {
    const step = this.#lastWrites.get(node) ?? this.#stepNumbers.get(this.#lastUses.get(node) as Draft);
    return step === undefined ? undefined : { slot, position: this.#positionOf(node), step };
  }
}
