import { ensure, type PartialShape } from "@eagerflow/core/tensor";
import { checkArray, type Int64, type Out, readSize, readString } from "../convention/arguments.ts";
import { reporting } from "../convention/functions.ts";
import { writeItems } from "../convention/results.ts";
import { attrValue } from "../kernels/attr-getters.ts";
import type { TF_OpKernelConstruction } from "../objects/kernel.ts";
import { liveKernelContext, type TF_OpKernelContext } from "../objects/kernel-context.ts";
import type { TF_Tensor } from "../objects/tensor.ts";

/** `TF_GetInput` by name, for an input that is one tensor. */
export const TF_GetInputByName = reporting(
  "TF_GetInputByName",
  undefined,
  (ctx: TF_OpKernelContext, inputName: string, tensor: Out<TF_Tensor | null>): void => {
    const { start, stop } = liveKernelContext(ctx).inputRange(readString(inputName));
    ensure(stop === start + 1, () => `The input ${inputName} is a list of ${stop - start} tensors; use TF_InputRange`);
    checkArray(tensor)[0] = ctx.input(start);
  },
);

/** 1 if the input is a reference to one of TensorFlow 1's variables. */
export const TF_IsRefInput = reporting("TF_IsRefInput", 0, (ctx: TF_OpKernelContext, i: number) =>
  Number(liveKernelContext(ctx).slot("inputs", i).isReference),
);

/** Reads a shape, whose rank must be `num_dims`. `TF_OpKernelConstruction_GetAttrSize` tells that. */
export const TF_OpKernelConstruction_GetAttrTensorShape = reporting(
  "TF_OpKernelConstruction_GetAttrTensorShape",
  undefined,
  (ctx: TF_OpKernelConstruction, attr_name: string, dims: Out<Int64> | null, num_dims: number): void => {
    const shape = attrValue<PartialShape>(ctx, attr_name, "shape") ?? [];
    ensure(
      shape.length === readSize(num_dims),
      () => `The attr ${attr_name} has rank ${shape.length}, not ${num_dims}`,
    );
    writeItems(dims, num_dims, shape);
  },
);
