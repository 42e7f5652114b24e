// Packing and unpacking are ops, so that tapes and tracers see them.
import { attr, defineOp } from "../ops/define.ts";
import { invoke, invokeAll, type Tensor } from "../runtime/index.ts";
import { ensure, type PartialShape, UNKNOWN } from "../tensor/index.ts";

export interface Packer {
  assemble(components: readonly Tensor[], isMirrored: boolean): Tensor;
  componentsOf(tensor: Tensor): Tensor[];
}

/** The parallel devices that have not been disposed, by name. */
export const packers = new Map<string, Packer>();

function packerNamed(name: string): Packer {
  const packer = packers.get(name);
  ensure(packer, () => `${name} is disposed`);
  return packer;
}

/** What holds of all the shapes. */
export function commonShape(shapes: readonly PartialShape[]): PartialShape {
  const [first] = shapes;
  if (first === null || shapes.some((shape) => shape?.length !== first.length)) return null;
  return first.map((size, axis) => (shapes.every((shape) => shape?.[axis] === size) ? size : UNKNOWN));
}

export function pack(device: string, components: readonly Tensor[], mirrored = false): Tensor {
  return invoke("_ParallelPack", { components, device, mirrored });
}

export function unpack(device: string, packed: Tensor, N: number): Tensor[] {
  return invokeAll("_ParallelUnpack", { packed, device, N });
}

defineOp("_ParallelPack", {
  inputs: { components: "N*T" },
  outputs: { packed: "T" },
  attrs: { T: attr.type(), N: attr.int(), device: attr.string(), mirrored: attr.bool(false) },
  shape: ({ components }) => commonShape(components.map(({ shape }) => shape)),
  acceptsPending: true,
  run: ({ components }, { device, mirrored }) => packerNamed(device).assemble(components, mirrored),
  gradient: (upstream, { attrs: { device, N } }) => ({ components: () => unpack(device, upstream, N) }),
  saves: [],
});

defineOp("_ParallelUnpack", {
  inputs: { packed: "T" },
  outputs: { components: "N*T" },
  attrs: { T: attr.type(), N: attr.int(), device: attr.string() },
  shape: ({ packed }, { N }) => Array.from({ length: N }, () => packed.shape),
  acceptsPending: true,
  run: ({ packed }, { device }) => packerNamed(device).componentsOf(packed),
  gradient: (upstream, { attrs: { device } }) => ({ packed: () => pack(device, upstream) }),
  saves: [],
});
