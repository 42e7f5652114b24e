// A kernel that C's callbacks make, run and delete.
import {
  addKernel,
  arrivalOnHost,
  guarded,
  type KernelCall,
  type KernelRegistration,
  orWarn,
} from "@eagerflow/core/extend";
import { dtypeFromCode, type KernelDef, tableName } from "@eagerflow/core/formats";
import { currentContext, type Steps } from "@eagerflow/core/runtime";
import type { Attrs } from "@eagerflow/core/table";
import { ensure, type StatusError, toStatusError } from "@eagerflow/core/tensor";
import { Opaque } from "../convention/misuse.ts";
import { TF_OpKernelContext } from "./kernel-context.ts";

/** What a kernel is being made for. It lasts until `create_func` returns. */
export class TF_OpKernelConstruction extends Opaque {
  static readonly kind = "TF_OpKernelConstruction";
  readonly kind = TF_OpKernelConstruction.kind;
  /** @internal */
  readonly call: KernelCall;
  /** @internal */
  error: StatusError | undefined;

  /** @internal */
  constructor(call: KernelCall) {
    super();
    this.call = call;
  }
}

/** What an asynchronous kernel runs, once, when it has finished. */
export class TF_AsyncOpKernelDoneCallback extends Opaque {
  static readonly kind = "TF_AsyncOpKernelDoneCallback";
  readonly kind = TF_AsyncOpKernelDoneCallback.kind;
  /** @internal */
  readonly finish: () => void;

  /** @internal */
  constructor(finish: () => void) {
    super();
    this.finish = finish;
  }
}

export interface KernelCallbacks<State> {
  create?(ctx: TF_OpKernelConstruction): State;
  compute(state: State, ctx: TF_OpKernelContext, done: TF_AsyncOpKernelDoneCallback): unknown;
  destroy?(state: State): void;
  readonly isAsync: boolean;
}

interface Instance {
  readonly state: unknown;
  destroy(): void;
}

const attrKeys = new WeakMap<Attrs, string>();

/** The same text for equal attrs. */
function keyOf(attrs: Attrs): string {
  const replace = (name: string, value: unknown) => {
    if (name === "target" && typeof value === "object") return undefined;
    return typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value)) ? String(value) : value;
  };
  if (!attrKeys.has(attrs)) attrKeys.set(attrs, JSON.stringify(attrs, replace));
  return attrKeys.get(attrs) as string;
}

function registrationOf({ op, deviceType, constraint, label, priority, hostMemoryArg }: KernelDef): KernelRegistration {
  const types: Record<string, ReturnType<typeof dtypeFromCode>[]> = {};
  for (const { name, allowedValues } of constraint) {
    const dtypes = allowedValues?.value.case === "list" ? allowedValues.value.value.type.map(dtypeFromCode) : [];
    // Each constraint must hold, so two on one attr leave only what both allow.
    const known = tableName(op, name);
    types[known] = dtypes.filter((dtype) => types[known]?.includes(dtype) ?? true);
  }
  return { op, deviceType, types, label, priority, hostMemory: hostMemoryArg };
}

/** A kernel, until it is registered. */
export class TF_KernelBuilder extends Opaque {
  static readonly kind = "TF_KernelBuilder";
  readonly kind = TF_KernelBuilder.kind;
  /** @internal */
  kernelDef: KernelDef;
  readonly #callbacks: KernelCallbacks<unknown>;

  /** @internal */
  constructor(kernelDef: KernelDef, callbacks: KernelCallbacks<unknown>) {
    super();
    this.kernelDef = kernelDef;
    this.#callbacks = callbacks;
  }

  /** @internal */
  register(): void {
    const registration = registrationOf(this.kernelDef);
    addKernel({ ...registration, run: (call) => this.#run(call, registration) });
  }

  /** There is one for each node of a session, and otherwise for each set of attrs on each device of a context. */
  #instanceFor(call: KernelCall): Instance {
    const { node, attrs, device } = call;
    const store = node?.graph.state ?? currentContext().caches;
    const instances = store.obtain(this, () => new Instances());
    const key = `${device.name} ${node?.name} ${keyOf(attrs)}`;
    if (!instances.has(key)) instances.set(key, this.#create(call));
    return instances.get(key) as Instance;
  }

  #create(call: KernelCall): Instance {
    const { create, destroy } = this.#callbacks;
    const construction = new TF_OpKernelConstruction(call);
    try {
      const state = guarded(() => create?.(construction)) ?? null;
      const purpose = `Deleting a kernel of ${call.definition.name}`;
      const instance = { state, destroy: () => void orWarn(purpose, () => destroy?.(state)) };
      if (construction.error === undefined) return instance;
      instance.destroy();
      throw construction.error;
    } finally {
      construction.isDeleted = true;
    }
  }

  *#run(call: KernelCall, registration: KernelRegistration): Steps {
    const { compute, isAsync } = this.#callbacks;
    const context = new TF_OpKernelContext(call, registration);
    const { state } = this.#instanceFor(call);
    for (const input of call.inputs) yield* arrivalOnHost(input);
    context.checkReferences();
    const done = new TF_AsyncOpKernelDoneCallback(() => context.changeDeferred(-1));
    if (isAsync) context.changeDeferred(1);
    const abandon = (thrown: unknown) => context.abandon(toStatusError(thrown, "UNKNOWN"));
    try {
      const result = compute(state, context, done);
      if (result instanceof Promise) result.catch(abandon);
      ensure(
        isAsync || !(result instanceof Promise),
        () => "its kernel returned a promise; use TF_NewAsyncKernelBuilder",
      );
    } catch (thrown) {
      abandon(thrown);
    }
    if (context.completion !== undefined) yield context.completion;
    return context.finish();
  }
}

class Instances extends Map<string, Instance> {
  destroy(): void {
    for (const instance of this.values()) instance.destroy();
  }
}
