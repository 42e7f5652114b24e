// What can be asked about an op without running it.
import { Graph, inferShapes } from "../graph/index.ts";
import { prototypeOf } from "../runtime/index.ts";
import { type Attrs, allOps, findOp, flatArguments, flatDTypes, hasOp, type OpDefinition } from "../table/index.ts";
import { type DType, ensure, type HostTensor, type PartialShape } from "../tensor/index.ts";
import { hasOwnCode } from "./dispatch.ts";
import { ANY_DEVICE, allKernels, fitsAttrs, type KernelRegistration, kernelsOf } from "./kernel-registry.ts";

const CPU_ONLY_TYPES: readonly string[] = ["float64", "complex128", "string"];

/** An op's own code, described as kernels are. */
function ownKernels(op: string): KernelRegistration[] {
  if (!hasOwnCode(op) || op.startsWith("_")) return [];
  const { attrs, entry } = findOp(op);
  return (entry.host === undefined ? ["CPU", "GPU"] : ["CPU"]).map((deviceType) => {
    const isHeld = (dtype: string) => deviceType === "CPU" || !CPU_ONLY_TYPES.includes(dtype);
    const types = Object.entries(attrs).flatMap(([name, { kind, allowed }]) =>
      kind === "type" && allowed !== undefined ? [[name, allowed.filter(isHeld)]] : [],
    );
    return { op, deviceType, types: Object.fromEntries(types), label: "", priority: 0, hostMemory: [] };
  });
}

/** The kernels of one op, or of all: those that users registered, and the built-in ones. */
export function describeKernels(op?: string): KernelRegistration[] {
  if (op !== undefined) return [...ownKernels(op), ...kernelsOf(op)];
  return [...allOps().flatMap(({ name }) => ownKernels(name)), ...allKernels()];
}

function defaultsOf({ attrs }: OpDefinition): Attrs {
  return Object.fromEntries(Object.entries(attrs).map(([name, declaration]) => [name, declaration.default]));
}

/** Whether some kernel for that type of device takes these attrs. Those with defaults may be left out. */
export function canRunOn(op: string, given: Attrs, deviceType: string): boolean {
  const attrs = { ...(hasOp(op) && defaultsOf(findOp(op))), ...given };
  const isForDevice = (kernel: KernelRegistration) => [deviceType, ANY_DEVICE].includes(kernel.deviceType);
  return describeKernels(op).some((kernel) => isForDevice(kernel) && fitsAttrs(kernel, attrs));
}

/** The shapes of an op's flat outputs. `values` has the inputs whose elements are known. Type attrs may be left out. */
export function inferOutputShapes(
  definition: OpDefinition,
  given: Attrs,
  shapes: readonly PartialShape[],
  values: readonly (HostTensor | undefined)[],
): PartialShape[] {
  const attrs = { ...defaultsOf(definition), ...given };
  const owners = flatArguments(definition.inputs, attrs);
  ensure(
    owners.length === shapes.length,
    () => `${definition.name} takes ${owners.length} inputs, not ${shapes.length}`,
  );
  for (const [position, { typeAttr }] of owners.entries()) {
    if (typeAttr !== undefined && !given[typeAttr] && values[position]) attrs[typeAttr] = values[position].dtype;
  }
  for (const [name, { kind, isList, allowed = ["float32"] }] of Object.entries(definition.attrs)) {
    if (kind === "type" && !isList) attrs[name] ??= allowed.includes("float32") ? "float32" : allowed[0];
  }
  const graph = new Graph();
  const inputs = flatDTypes(definition.inputs, attrs).map((dtype: DType, position) => {
    const value = values[position];
    const description = value
      ? { op: "Const", attrs: { dtype: value.dtype, value } }
      : { op: "Placeholder", attrs: { dtype, shape: shapes[position] } };
    const source = graph.add(description);
    inferShapes(source);
    return source.output();
  });
  const node = graph.add({ op: definition.name, inputs, attrs }, prototypeOf(definition, inputs, attrs));
  inferShapes(node);
  return node.outputs.map(({ type }) => type.shape);
}
