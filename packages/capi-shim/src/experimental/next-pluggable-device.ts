// tensorflow/c/experimental/next_pluggable_device/c_api.h
import { guarded, orWarn } from "@eagerflow/core/extend";
import type { Device, VariableState } from "@eagerflow/core/runtime";
import { ensure, StatusError } from "@eagerflow/core/tensor";
import { type CArray, checkArray, type Out, readArray, readFunction, readString } from "../convention/arguments.ts";
import { readOptionalFunction } from "../convention/callbacks.ts";
import { deleter, plain, reporting } from "../convention/functions.ts";
import { live, Opaque } from "../convention/misuse.ts";
import { allocateTensor, liveKernelContext, type TF_OpKernelContext } from "../objects/kernel-context.ts";
import type { TF_Status } from "../objects/status.ts";
import type { TF_Tensor } from "../objects/tensor.ts";

type Context = TF_OpKernelContext;

/** The TypeScript API's `Device` itself. */
export type TF_Device = Device;

/** The device that the kernel runs on. */
export const TF_GetDevice = plain("TF_GetDevice", (ctx: Context): TF_Device => liveKernelContext(ctx).call.device);

interface PluginResource {
  readonly value: unknown;
  destroy(): void;
}

function pluginResource(name: string, value: unknown, destroy: ((value: unknown) => void) | undefined): PluginResource {
  return { value, destroy: () => void orWarn(`Deleting the resource ${name}`, () => destroy?.(value)) };
}

function keep(ctx: Context, container: string, name: string, create: () => PluginResource): PluginResource {
  const key = JSON.stringify(["plugin", ctx.call.device.name, readString(container), readString(name)]);
  return ctx.context.state(key, create);
}

/** Keeps `plugin_resource` until the context or session goes. If the name is taken, it is deleted at once. */
export const TF_CreatePluginResource: <Resource>(
  ctx: Context,
  container_name: string,
  plugin_resource_name: string,
  plugin_resource: Resource,
  delete_func: ((resource: Resource) => void) | null,
  status: TF_Status,
) => void = reporting(
  "TF_CreatePluginResource",
  undefined,
  (
    ctx: Context,
    container: string,
    name: string,
    value: unknown,
    destroy: ((resource: never) => void) | null,
  ): void => {
    const resource = pluginResource(name, value, readOptionalFunction(destroy as (value: unknown) => void));
    if (keep(liveKernelContext(ctx), container, name, () => resource) === resource) return;
    resource.destroy();
    throw new StatusError("ALREADY_EXISTS", `The container ${container} already has a resource named ${name}`);
  },
);

/** Gives the resource of that name, which `create_func` makes if there is none. */
export const TF_LookupOrCreatePluginResource: <Resource, Argument>(
  ctx: Context,
  container_name: string,
  plugin_resource_name: string,
  result_plugin_resource: Out<Resource | null>,
  create_func: (argument: Argument) => Resource,
  create_func_args: Argument,
  delete_func: ((resource: Resource) => void) | null,
  status: TF_Status,
) => void = reporting(
  "TF_LookupOrCreatePluginResource",
  undefined,
  (
    ctx: Context,
    container: string,
    name: string,
    result: Out<unknown>,
    create: (argument: never) => unknown,
    argument: unknown,
    destroy: ((resource: never) => void) | null,
  ): void => {
    const [make, unmake] = [readFunction(create), readOptionalFunction(destroy as (value: unknown) => void)];
    checkArray(result)[0] = null;
    const created = () =>
      pluginResource(
        name,
        guarded(() => make(argument as never)),
        unmake,
      );
    result[0] = keep(liveKernelContext(ctx), container, name, created).value;
  },
);

/** A resource variable among a kernel's inputs. */
class TF_VariableInfo extends Opaque {
  static readonly kind = "TF_VariableInfo";
  readonly kind = TF_VariableInfo.kind;
  /** @internal */
  readonly context: Context;
  /** @internal */
  readonly variable: VariableState;

  /** @internal */
  constructor(context: Context, variable: VariableState) {
    super();
    this.context = context;
    this.variable = variable;
  }
}

export type { TF_VariableInfo };

function borrow(info: TF_VariableInfo | null): TF_Tensor {
  ensure(info !== null, () => "The TF_VariableInfo is null");
  const { context, variable } = live(TF_VariableInfo, info);
  ensure(variable.isInitialized, () => `The variable ${variable.name} has no value`);
  return liveKernelContext(context).borrow(variable);
}

/** For an input that is a resource variable. */
export const TF_CreateVariableInfoFromContext = reporting(
  "TF_CreateVariableInfoFromContext",
  null,
  (ctx: Context, index: number) => new TF_VariableInfo(ctx, liveKernelContext(ctx).variable(index)),
);

/** No other op can reach a kernel's variables while it runs. As in libtensorflow, none may be listed twice. */
export const TF_LockVariableInfos = reporting(
  "TF_LockVariableInfos",
  undefined,
  (vars: CArray<TF_VariableInfo>, num_vars: number): void => {
    const variables = readArray(vars, num_vars, (info) => live(TF_VariableInfo, info).variable);
    if (new Set(variables).size < variables.length)
      throw new StatusError("UNIMPLEMENTED", "A variable cannot be locked twice");
  },
);

/** Gives the variable new memory of its dtype and shape, which holds zeros. */
export const TF_AllocateTempForVariableInfo = reporting(
  "TF_AllocateTempForVariableInfo",
  undefined,
  (ctx: Context, var_info: TF_VariableInfo | null): void => {
    const { type, shape } = borrow(var_info);
    liveKernelContext(ctx).assign((var_info as TF_VariableInfo).variable, allocateTensor(type, shape));
  },
);

/** Gives a tensor, which the caller deletes, whose memory is the variable's until the kernel ends. */
export const TF_GetTensorFromVariableInfo = reporting(
  "TF_GetTensorFromVariableInfo",
  null,
  (var_info: TF_VariableInfo | null) => borrow(var_info),
);

/** Ignores null. */
export const TF_DeleteVariableInfo = deleter("TF_DeleteVariableInfo", TF_VariableInfo);
