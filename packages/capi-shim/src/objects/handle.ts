import {
  actual,
  type Context,
  type Device,
  fromHost,
  LOCAL_TASK,
  Owner,
  Tensor,
  withAmbient,
} from "@eagerflow/core/runtime";
import {
  areCompatible,
  ensure,
  formatShape,
  type HostTensor,
  invalidArgument,
  type Shape,
  StatusError,
  UNKNOWN,
} from "@eagerflow/core/tensor";
import { deleted, Opaque, unexpected } from "../convention/misuse.ts";

/** The TypeScript API's `Tensor` itself. */
export type TFE_TensorHandle = Tensor;

export function liveHandle(handle: TFE_TensorHandle): Tensor {
  if (!(handle instanceof Tensor)) throw unexpected("a TFE_TensorHandle", handle);
  if (handle.isDisposed) throw deleted("TFE_TensorHandle");
  return handle;
}

/** For the functions that report a null handle through their status. */
export function presentHandle(handle: TFE_TensorHandle | null): Tensor {
  if (handle === null) throw invalidArgument("The tensor handle is null");
  return liveHandle(handle);
}

/** A handle to a copy of `view`. */
export function copyToHandle(view: HostTensor, device: Device): Tensor {
  return fromHost(view, device, true);
}

export function copyToDevice(handle: Tensor, context: Context, name: string): Tensor {
  return withAmbient({ context }, () => handle.to(name));
}

export function stillOnItsWay(what: string): StatusError {
  return new StatusError(
    "UNAVAILABLE",
    `The handle's ${what} is still on its way; await TFE_TensorHandleResolve first`,
  );
}

/** The shape, in which a dimension may still be `UNKNOWN`. Throws the failure of a poisoned handle. */
export function rankedShape(handle: Tensor): Shape {
  actual(handle.value);
  const shape = handle.partialShape;
  if (shape === null) throw stillOnItsWay("rank");
  return shape;
}

export function knownShape(handle: Tensor): Shape {
  const shape = rankedShape(handle);
  if (shape.includes(UNKNOWN)) throw stillOnItsWay("shape");
  return shape;
}

/** The layout of a handle on its device. */
export class TFE_TensorDebugInfo extends Opaque {
  static readonly kind = "TFE_TensorDebugInfo";
  readonly kind = TFE_TensorDebugInfo.kind;
  /** @internal */
  readonly shape: Shape;

  /** @internal */
  constructor(shape: Shape) {
    super();
    this.shape = shape;
  }
}

/** Handles of one dtype and shape on a composite device. It has no values of its own; an op sees them stacked. */
export class PackedHandle extends Tensor {
  readonly #components: readonly Tensor[];
  readonly #device: string;

  private constructor(components: readonly Tensor[], device: string, owner: Owner) {
    const held = components.map((component) => component.share(Owner.cache));
    super(held[0].type, held[0].value, held[0].placement, owner);
    this.#components = held;
    this.#device = device;
  }

  static pack(context: Context, components: readonly Tensor[]): PackedHandle {
    ensure(components.length > 0, () => "A packed handle needs at least one component");
    const [{ dtype, partialShape }] = components;
    for (const other of components) {
      ensure(!(other instanceof PackedHandle), () => "A packed handle cannot be packed again");
      ensure(other.dtype === dtype && areCompatible(other.partialShape, partialShape), () => {
        return `A ${other.dtype} ${formatShape(other.partialShape)} cannot be packed with a ${dtype} ${formatShape(partialShape)}`;
      });
    }
    // Each list of underlying devices is one composite device, numbered in order of first use.
    const composites = context.state(PackedHandle, () => new Map<string, number>());
    const underlying = components.map(({ device }) => device).join();
    if (!composites.has(underlying)) composites.set(underlying, composites.size);
    return new PackedHandle(components, `${LOCAL_TASK}/device:COMPOSITE:${composites.get(underlying)}`, Owner.scope);
  }

  override get device(): string {
    return this.#device;
  }

  override get backingDevice(): string {
    return this.#device;
  }

  /** Another packed handle to the same components. */
  copy(): PackedHandle {
    return new PackedHandle(this.#components, this.#device, Owner.scope);
  }

  toOperand(context: Context): Tensor {
    return context.op("Pack").input(this.#components).execute()[0];
  }

  override dispose(): void {
    for (const component of this.#components) component.dispose();
    super.dispose();
  }
}

/** `handle`, checked to have values of its own. */
export function unpacked(handle: Tensor): Tensor {
  ensure(!(handle instanceof PackedHandle), () => "A packed handle has no values of its own; use its components");
  return handle;
}
