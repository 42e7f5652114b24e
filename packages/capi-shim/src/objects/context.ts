import type { ConfigProto } from "@eagerflow/core/formats";
import {
  Context,
  type ContextOptions,
  currentContext,
  type Device,
  type Executor,
  isInitialized,
  type PlacementPolicy,
} from "@eagerflow/core/runtime";
import { StatusError } from "@eagerflow/core/tensor";
import type { TFE_ContextDevicePlacementPolicy } from "../constants.ts";
import { checkIndex } from "../convention/arguments.ts";
import { deleted, Opaque, unexpected } from "../convention/misuse.ts";

/** The TypeScript API's `Context` itself. */
export type TFE_Context = Context;

const deletedContexts = new WeakSet<Context>();
/** Each execution checks its context, and most programs have one. */
let lastLive: Context | undefined;

/** What each context was made with. */
export const configs = new WeakMap<Context, ConfigProto>();

export function liveContext(context: TFE_Context): Context {
  if (context === lastLive && context !== undefined) return context;
  if (!(context instanceof Context)) throw unexpected("a TFE_Context", context);
  if (deletedContexts.has(context)) throw deleted("TFE_Context");
  lastLive = context;
  return context;
}

export function deleteContext(context: TFE_Context): void {
  deletedContexts.add(liveContext(context));
  lastLive = undefined;
  context.dispose();
}

/** A policy's position is its value in C. */
export const POLICIES: readonly PlacementPolicy[] = ["explicit", "warn", "silent", "silentForInt32"];

export function readPolicy(policy: TFE_ContextDevicePlacementPolicy): PlacementPolicy {
  return POLICIES[checkIndex(policy, POLICIES.length)];
}

/** What `TFE_NewContext` is to make. */
export class TFE_ContextOptions extends Opaque {
  static readonly kind = "TFE_ContextOptions";
  readonly kind = TFE_ContextOptions.kind;
  /** @internal */
  config: ConfigProto | undefined;
  /** @internal */
  isAsync = false;
  /** @internal */
  placementPolicy: PlacementPolicy = "silent";

  /** @internal */
  async createContext(): Promise<Context> {
    const { config, isAsync, placementPolicy } = this;
    const threads = config?.intraOpParallelismThreads ?? 0;
    const context = await createWithGpus(config?.deviceCount.GPU, {
      isAsync,
      placementPolicy,
      softPlacement: config?.allowSoftPlacement ?? false,
      cpuCount: config?.deviceCount.CPU,
      threads: threads === 0 ? undefined : Math.max(threads, 1),
      base: isInitialized() ? currentContext() : undefined,
    });
    if (config !== undefined) configs.set(context, config);
    context.logsPlacement = config?.logDevicePlacement ?? false;
    return context;
  }
}

/** Asking for a GPU accepts a software adapter. The count is only a limit, so having none is no failure. */
async function createWithGpus(count: number | undefined, options: ContextOptions): Promise<Context> {
  if (count === undefined) return Context.create(options);
  try {
    if (count > 0) return await Context.create({ ...options, device: "GPU" });
  } catch (error) {
    if (!(error instanceof StatusError && error.code === "UNAVAILABLE")) throw error;
  }
  return Context.create({ ...options, device: "CPU" });
}

/** A reference to an executor. Deleting it leaves the executor to any context that uses it. */
export class TFE_Executor extends Opaque {
  static readonly kind = "TFE_Executor";
  readonly kind = TFE_Executor.kind;
  /** The same executor, for the TypeScript API. */
  readonly executor: Executor;

  /** @internal */
  constructor(executor: Executor) {
    super();
    this.executor = executor;
  }
}

/** The devices that a context had when it was asked. */
export class TF_DeviceList extends Opaque {
  static readonly kind = "TF_DeviceList";
  readonly kind = TF_DeviceList.kind;
  /** @internal */
  readonly devices: readonly Device[];

  /** @internal */
  constructor(devices: readonly Device[]) {
    super();
    this.devices = [...devices];
  }
}
