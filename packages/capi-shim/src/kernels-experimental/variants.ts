// Kernels on lists and optionals, whose callbacks work on one element at a time.
import { guarded, zipVariants } from "@eagerflow/core/extend";
import { currentContext, scoped, type Tensor, withAmbient } from "@eagerflow/core/runtime";
import { ensure, mergeShapes } from "@eagerflow/core/tensor";
import { readFunction } from "../convention/arguments.ts";
import { alias, allocateTensor, copyToHost, type TF_OpKernelContext } from "../objects/kernel-context.ts";
import type { TF_Tensor } from "../objects/tensor.ts";
import { failing } from "./failing.ts";

type Context = TF_OpKernelContext;

/** Sets output 0 to what `make` gives. Its `zip` combines variants by `callback`, which fills its last tensor. */
function combine(
  ctx: Context,
  callback: (ctx: Context, ...tensors: TF_Tensor[]) => void,
  make: (inputs: readonly Tensor[], zip: (...variants: Tensor[]) => Tensor) => Tensor,
): void {
  readFunction(callback);
  const { inputs } = ctx.call;
  ensure(
    inputs.length > 0 && inputs.every(({ dtype }) => dtype === "variant"),
    () => "The op's inputs must be variants",
  );
  const element = (elements: readonly Tensor[]) => {
    for (const { shape } of elements) mergeShapes(elements[0].shape, shape, "the elements");
    const operands = elements.map(copyToHost);
    const result = allocateTensor(operands[0].type, operands[0].shape);
    guarded(() => callback(ctx, ...operands, alias(result)));
    using handle = ctx.toHandle(result);
    return handle.share();
  };
  const zip = (...variants: Tensor[]) => zipVariants(variants, element);
  withAmbient({ device: currentContext().cpu }, () => scoped(() => ctx.setOutput(0, make(inputs, zip))));
}

/** Sums the op's inputs into output 0, in pairs. `binary_add_func` adds two elements. A failure is also the op's. */
export const TF_AddNVariant = failing(
  "TF_AddNVariant",
  (ctx, binary_add_func: (ctx: Context, a: TF_Tensor, b: TF_Tensor, out: TF_Tensor) => void) =>
    combine(ctx, binary_add_func, (inputs, zip) => {
      const sums = [...inputs];
      for (let stride = 1; stride < sums.length; stride *= 2) {
        for (let at = 0; at + stride < sums.length; at += 2 * stride) sums[at] = zip(sums[at], sums[at + stride]);
      }
      return sums[0];
    }),
);

/** Makes output 0 like input 0, with `zeros_like_func` filling each element. A failure is also the op's. */
export const TF_ZerosLikeVariant = failing(
  "TF_ZerosLikeVariant",
  (ctx, zeros_like_func: (ctx: Context, input: TF_Tensor, out: TF_Tensor) => void) =>
    combine(ctx, zeros_like_func, ([input], zip) => zip(input)),
);
