import { Tensor } from "../runtime/index.ts";
import { ensure } from "../tensor/index.ts";

/** A tensor, or arrays and plain objects of them. */
export type Structure<Leaf = Tensor> = Leaf | readonly Structure<Leaf>[] | { readonly [key: string]: Structure<Leaf> };

/** The shape of `Model`, with `Leaf` in place of each tensor. */
export type WithLeaves<Model, Leaf> = Model extends Tensor
  ? Leaf
  : { -readonly [Key in keyof Model]: WithLeaves<Model[Key], Leaf> };

/** Rebuilds `structure` with each tensor transformed, in order. `name` is the argument that a failure blames. */
export function mapStructure(structure: unknown, name: string, transform: (tensor: Tensor) => unknown): unknown {
  if (structure instanceof Tensor) return transform(structure);
  if (Array.isArray(structure)) return structure.map((item) => mapStructure(item, name, transform));
  const isRecord = typeof structure === "object" && structure !== null && !ArrayBuffer.isView(structure);
  ensure(isRecord, () => `${name} must be a tensor, or arrays and objects of tensors, but holds ${String(structure)}`);
  return Object.fromEntries(Object.entries(structure).map(([key, item]) => [key, mapStructure(item, name, transform)]));
}

export function flattenStructure(structure: unknown, name: string): Tensor[] {
  const tensors: Tensor[] = [];
  mapStructure(structure, name, (tensor) => tensors.push(tensor));
  return tensors;
}
