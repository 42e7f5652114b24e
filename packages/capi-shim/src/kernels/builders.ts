import { create } from "@bufbuild/protobuf";
import {
  attrToProto,
  dtypeFromCode,
  isReferenceCode,
  KernelDef_AttrConstraintSchema,
  KernelDefSchema,
  parseMessage,
} from "@eagerflow/core/formats";
import { StatusError } from "@eagerflow/core/tensor";
import type { TF_DataType } from "../constants.ts";
import { type Bytes, readBytes, readFunction, readInteger, readString } from "../convention/arguments.ts";
import { readOptionalFunction } from "../convention/callbacks.ts";
import { deleter, plain, reporting } from "../convention/functions.ts";
import { live } from "../convention/misuse.ts";
import { utf8 } from "../convention/results.ts";
import { TF_AsyncOpKernelDoneCallback, TF_KernelBuilder, type TF_OpKernelConstruction } from "../objects/kernel.ts";
import type { TF_OpKernelContext } from "../objects/kernel-context.ts";

function builderMaker<Rest extends [] | [done: TF_AsyncOpKernelDoneCallback]>(name: string, isAsync: boolean) {
  return plain(
    name,
    <State = null>(
      op_name: string,
      device_name: string,
      create_func: ((ctx: TF_OpKernelConstruction) => State) | null,
      compute_func: (state: State, ctx: TF_OpKernelContext, ...rest: Rest) => void,
      delete_func: ((state: State) => void) | null,
    ): TF_KernelBuilder => {
      const kernelDef = create(KernelDefSchema, { op: readString(op_name), deviceType: readString(device_name) });
      const compute = readFunction(compute_func) as (state: State, ctx: TF_OpKernelContext, ...rest: unknown[]) => void;
      const [createState, destroy] = [readOptionalFunction(create_func), readOptionalFunction(delete_func)];
      return new TF_KernelBuilder(kernelDef, { create: createState, compute, destroy, isAsync });
    },
  );
}

/**
 * Starts a kernel for a type of device, such as `"CPU"`. `create_func` runs once for each set of attrs, or in a session
 * for each node, and `delete_func` when the context or session goes. Either may be null.
 */
export const TF_NewKernelBuilder = builderMaker<[]>("TF_NewKernelBuilder", false);

/** The same for a kernel that finishes when it runs its `done` callback. Until then the op's outputs are pending. */
export const TF_NewAsyncKernelBuilder = builderMaker<[done: TF_AsyncOpKernelDoneCallback]>(
  "TF_NewAsyncKernelBuilder",
  true,
);

/** Says that an asynchronous kernel has finished. It can be run only once. */
export const TF_RunAsyncOpKernelDoneCallback = plain(
  "TF_RunAsyncOpKernelDoneCallback",
  (done: TF_AsyncOpKernelDoneCallback): void => {
    live(TF_AsyncOpKernelDoneCallback, done).isDeleted = true;
    done.finish();
  },
);

/** Only for a builder that has not been registered. */
export const TF_DeleteKernelBuilder = deleter("TF_DeleteKernelBuilder", TF_KernelBuilder);

/** The kernel takes only calls in which the attr is `type`. */
export const TF_KernelBuilder_TypeConstraint = reporting(
  "TF_KernelBuilder_TypeConstraint",
  undefined,
  (kernel_builder: TF_KernelBuilder, attr_name: string, type: TF_DataType): void => {
    const { constraint } = live(TF_KernelBuilder, kernel_builder).kernelDef;
    if (readInteger(type) <= 0 || isReferenceCode(type))
      throw new StatusError("UNIMPLEMENTED", `No kernel takes the type ${type}`);
    const allowedValues = attrToProto([dtypeFromCode(type)], { kind: "type", isList: true });
    constraint.push(create(KernelDef_AttrConstraintSchema, { name: readString(attr_name), allowedValues }));
  },
);

/** Marks an argument for `TF_IsHostMemoryInput` and `TF_IsHostMemoryOutput`. A C kernel gets host memory anyway. */
export const TF_KernelBuilder_HostMemory = plain(
  "TF_KernelBuilder_HostMemory",
  (kernel_builder: TF_KernelBuilder, arg_name: string): void => {
    live(TF_KernelBuilder, kernel_builder).kernelDef.hostMemoryArg.push(readString(arg_name));
  },
);

/** Among the kernels that fit a call, the one of highest priority runs. It is 0 by default. */
export const TF_KernelBuilder_Priority = plain(
  "TF_KernelBuilder_Priority",
  (kernel_builder: TF_KernelBuilder, priority_number: number): void => {
    live(TF_KernelBuilder, kernel_builder).kernelDef.priority = readInteger(priority_number);
  },
);

/** The kernel takes only calls whose attr `_kernel` is `label`. */
export const TF_KernelBuilder_Label = plain(
  "TF_KernelBuilder_Label",
  (kernel_builder: TF_KernelBuilder, label: string): void => {
    live(TF_KernelBuilder, kernel_builder).kernelDef.label = readString(label);
  },
);

/** Adds the kernel to the process, and takes over the builder. Its op may be defined later, or be a built-in one. */
export const TF_RegisterKernelBuilder = reporting(
  "TF_RegisterKernelBuilder",
  undefined,
  (kernel_name: string, builder: TF_KernelBuilder): void => {
    readString(kernel_name);
    live(TF_KernelBuilder, builder).isDeleted = true;
    builder.register();
  },
);

/** The same, with a serialised `KernelDef` in the place of all that the builder was told but its callbacks. */
export const TF_RegisterKernelBuilderWithKernelDef = reporting(
  "TF_RegisterKernelBuilderWithKernelDef",
  undefined,
  (serialized_kernel_def: Bytes | null, name: string, builder: TF_KernelBuilder): void => {
    readString(name);
    live(TF_KernelBuilder, builder);
    const given = typeof serialized_kernel_def === "string" ? utf8(serialized_kernel_def) : serialized_kernel_def;
    if (given !== null) builder.kernelDef = parseMessage(KernelDefSchema, readBytes(given, given?.byteLength));
    builder.isDeleted = true;
    builder.register();
  },
);
