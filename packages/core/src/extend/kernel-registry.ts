// Which of an op's kernels runs. Like the ops themselves, registrations belong to the process.
import type { GraphNode } from "../graph/index.ts";
import { ambient, currentDevice, type Device, type Steps, type Tensor } from "../runtime/index.ts";
import type { Attrs, OpDefinition } from "../table/index.ts";
import { type DType, ensure } from "../tensor/index.ts";

/** The device type of a kernel for any device that has none of its own. */
export const ANY_DEVICE = "DEFAULT";

/** What a kernel is for: TensorFlow's `KernelDef`. */
export interface KernelRegistration {
  readonly op: string;
  readonly deviceType: string;
  /** For each type attr that it constrains, the dtypes that it takes. */
  readonly types: Readonly<Record<string, readonly DType[]>>;
  /** Only a call whose attr `_kernel` is this label gets it. */
  readonly label: string;
  readonly priority: number;
  readonly hostMemory: readonly string[];
}

/** One call of an op, as its kernel sees it. */
export interface KernelCall {
  readonly definition: OpDefinition;
  readonly attrs: Attrs;
  /** Flat. They may be pending, and last until the kernel's steps end. */
  readonly inputs: readonly Tensor[];
  readonly device: Device;
  /** Where the op is in a graph, if it is in one. */
  readonly node: GraphNode | undefined;
}

export interface Kernel extends KernelRegistration {
  /** What `types` cannot say. */
  accepts?(call: KernelCall): boolean;
  run(call: KernelCall): Steps;
}

const kernels = new Map<string, Kernel[]>();

export function kernelsOf(op: string): readonly Kernel[] {
  return kernels.get(op) ?? [];
}

export function allKernels(): Kernel[] {
  return [...kernels.values()].flat();
}

/** The op need not exist yet. */
export function listKernel(kernel: Kernel): void {
  kernels.set(kernel.op, [...kernelsOf(kernel.op), kernel]);
}

/** Whether `kernel` takes calls with these attrs, on some device. */
export function fitsAttrs({ op, types, label }: KernelRegistration, attrs: Attrs): boolean {
  const fits = ([name, allowed]: [string, readonly DType[]]) => {
    ensure(attrs[name] !== undefined, () => `a kernel of ${op} constrains the attr ${name}, which is not set`);
    return [attrs[name]].flat().every((dtype) => allowed.includes(dtype as DType));
  };
  return label === (attrs._kernel ?? "") && Object.entries(types).every(fits);
}

/** The one of highest priority among those for this type of device. */
export function bestKernel(
  op: string,
  attrs: Attrs,
  deviceType: string,
  isUsable: (kernel: Kernel) => boolean = () => true,
): Kernel | undefined {
  const usable = (type: string) =>
    kernelsOf(op).filter((kernel) => kernel.deviceType === type && fitsAttrs(kernel, attrs) && isUsable(kernel));
  const own = usable(deviceType);
  const [best, next] = (own.length > 0 ? own : usable(ANY_DEVICE)).sort((a, b) => b.priority - a.priority);
  ensure(next === undefined || next.priority < best.priority, () => {
    return `two ${best.deviceType} kernels fit, both with priority ${best.priority}; give one a higher priority`;
  });
  return best;
}

/** The devices that the op may run on, best first. */
export function candidateDevices(): Device[] {
  const { context, device } = ambient;
  const mayMove = device === undefined || context.softPlacement;
  const local = context.devices.filter(({ isCustom }) => !isCustom);
  return [...new Set([currentDevice(), ...(mayMove ? local : [])])];
}
