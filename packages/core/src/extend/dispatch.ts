// Ops whose work is done by registered kernels. Their entries have `steps`, so they wait, fail and keep their turn at
// resources as any op does.
import type { GraphNode } from "../graph/index.ts";
import {
  currentDevice,
  execute,
  forgetPrototypes,
  prototypeOf,
  type Steps,
  signatureOf,
  type Tensor,
  type TensorType,
  valuesOf,
} from "../runtime/index.ts";
import {
  type Attrs,
  attr,
  findOp,
  flatDTypes,
  hasOp,
  type OpDefinition,
  registerOp,
  type SignatureEntry,
  toResults,
  type UntypedEntry,
} from "../table/index.ts";
import { StatusError } from "../tensor/index.ts";
import {
  bestKernel,
  candidateDevices,
  fitsAttrs,
  type Kernel,
  type KernelCall,
  kernelsOf,
  listKernel,
} from "./kernel-registry.ts";

/** For each op that kernels can serve: the form of it whose shape function says the most. */
const shapedForms = new Map<string, OpDefinition>();
/** For each of those that also has code of its own: the op as it was before. */
const originals = new Map<string, OpDefinition>();

/** `definition`, with some of its entry replaced. It sees later changes to the rest, such as a gradient. */
export function variantOf(definition: OpDefinition, changes: Partial<UntypedEntry>): OpDefinition {
  return { ...definition, entry: Object.assign(Object.create(definition.entry), changes) };
}

/** A shape function that knows nothing. */
export function unknownShapes(definition: OpDefinition, attrs: Attrs): unknown {
  const shapes = flatDTypes(definition.outputs, attrs).map(() => null);
  return toResults(definition, shapes);
}

function* dispatch(definition: OpDefinition, inputs: Tensor[], attrs: Attrs, node: GraphNode | undefined): Steps {
  const original = originals.get(definition.name);
  // An op's own code runs anywhere, and has priority 0.
  for (const device of original === undefined ? candidateDevices() : [currentDevice()]) {
    const call: KernelCall = { definition, attrs, inputs, device, node };
    const isUsable = (kernel: Kernel) => (!original || kernel.priority >= 0) && (kernel.accepts?.(call) ?? true);
    const kernel = bestKernel(definition.name, attrs, device.type, isUsable);
    if (kernel !== undefined) return yield* kernel.run(call);
  }
  if (original !== undefined) return execute(original, inputs, attrs);
  const types = [...new Set(kernelsOf(definition.name).map(({ deviceType }) => deviceType))];
  const present = types.length === 0 ? "it has none at all" : `it has kernels for ${types.join(" and ")}`;
  const dtypes = inputs.map(({ dtype }) => dtype).join(", ");
  throw new StatusError("NOT_FOUND", `no kernel takes (${dtypes}) on ${currentDevice().name}; ${present}`);
}

/** The `steps` of an op that kernels serve. */
export function kernelSteps(definition: OpDefinition, node?: GraphNode): UntypedEntry["steps"] {
  return (named, attrs) => {
    const inputs = definition.inputs.flatMap(({ name }) => named[name] as Tensor | Tensor[]);
    return dispatch(definition, inputs, attrs, node);
  };
}

/** The types of a call's outputs, as the op's shape function gives them. Its inputs must have arrived. */
export function outputTypesOf({ definition, inputs, attrs }: KernelCall): readonly TensorType[] {
  const prototype = prototypeOf(shapedForms.get(definition.name) as OpDefinition, inputs, attrs);
  const values = inputs.map((input, position) => (prototype.roles[position] === "data" ? undefined : valuesOf(input)));
  return signatureOf(prototype, inputs, values).outputTypes;
}

/** Whether the op has code of its own, as every built-in one does. */
export function hasOwnCode(name: string): boolean {
  return hasOp(name) && (originals.has(name) || !shapedForms.has(name));
}

/** Adds an op that has no code but its kernels. `fullShape` is for what must know more than `entry.shape` tells. */
export function defineDispatchedOp(
  name: string,
  entry: UntypedEntry & SignatureEntry,
  fullShape: UntypedEntry["shape"] = entry.shape,
): OpDefinition {
  const definition = registerOp(name, entry);
  Object.assign(definition.entry, { steps: kernelSteps(definition), isCustom: true });
  shapedForms.set(name, variantOf(definition, { shape: fullShape, atNode: undefined }));
  if (kernelsOf(name).some(({ label }) => label !== "")) declareLabels(definition);
  return definition;
}

function declareLabels(definition: OpDefinition): void {
  Object.assign(definition, { attrs: { ...definition.attrs, _kernel: attr.string("") } });
}

/** Sends the calls that some kernel fits through `dispatch`. The others cost what they did. */
function openToKernels(definition: OpDefinition): void {
  const { name, entry, inputs } = definition;
  if (entry.load !== undefined) {
    throw new StatusError("FAILED_PRECONDITION", `The code of ${name} has yet to load; \`await tf.preload()\` first`);
  }
  const original = variantOf(definition, { specialize: undefined });
  const takesResources = inputs.some(({ dtype }) => dtype === "resource");
  const dispatched: UntypedEntry = {
    // With a lowering, the shape function expects a variable's value, where a kernel is given its handle.
    shape: takesResources ? (_, attrs) => unknownShapes(definition, attrs) : entry.shape,
    sizedBy: [...(entry.constants ?? []), ...(entry.sizedBy ?? [])],
    isStateful: takesResources || entry.isStateful,
    saves: entry.saves,
    get gradient() {
      return entry.gradient;
    },
    steps: kernelSteps(definition),
  };
  const isServed = (attrs: Attrs) => kernelsOf(name).some((kernel) => fitsAttrs(kernel, attrs));
  const specialize = (attrs: Attrs) => (isServed(attrs) ? { ...definition, entry: dispatched } : undefined);
  Object.assign(entry, { specialize });
  originals.set(name, original);
  shapedForms.set(name, { ...definition, entry: dispatched });
}

/** Registers a kernel. For an op with code of its own, it takes the calls that it fits from now on. */
export function addKernel(kernel: Kernel): void {
  const definition = hasOp(kernel.op) ? findOp(kernel.op) : undefined;
  if (definition !== undefined && !shapedForms.has(kernel.op)) openToKernels(definition);
  if (definition !== undefined && kernel.label !== "") declareLabels(definition);
  listKernel(kernel);
  forgetPrototypes();
}
