// The gradient of a whole function, as a function.
import { attr, defineOp } from "../../ops/define.ts";
import { execute, invoke, type Tensor } from "../../runtime/index.ts";
import { findOp, hasOp } from "../../table/index.ts";
import { zeroFor } from "../control-gradients.ts";
import { type GraphFunction, resolveFunction } from "../function.ts";
import { recorded } from "../pullback.ts";
import { type Closure, trace } from "../tracer.ts";

/** `args` are the inputs of `call`, then a gradient for each of its outputs. */
function gradientsOf(call: (inputs: Tensor[]) => Tensor[], args: readonly Tensor[], isSource: readonly boolean[]) {
  // An argument that is given twice has a gradient for each place.
  const inputs = args.slice(0, isSource.length).map((input) => invoke("Identity", { input }));
  const upstream = args.slice(isSource.length);
  const isTarget = upstream.map(() => true);
  return recorded(call, inputs, isSource, isTarget).pullback(upstream);
}

export interface GradientFunction extends Closure {
  /** For each input of the original, whether the function gives a gradient for it. */
  readonly isConnected: readonly boolean[];
}

/**
 * A function from the inputs of `original`, then a gradient for each of its outputs, to the gradients of those inputs
 * that `isWanted` marks and that the outputs depend on. It runs `original` again.
 */
export function gradientFunction(
  original: GraphFunction,
  isWanted: readonly boolean[] = original.inputs.map(() => true),
): GradientFunction {
  let isConnected: boolean[] = [];
  const closure = trace(`${original.name}_gradient`, [...original.inputs, ...original.outputs], (...args) => {
    const gradients = gradientsOf((inputs) => original.call(inputs), args, isWanted);
    isConnected = gradients.map(Boolean);
    return gradients.filter((gradient) => gradient !== null);
  });
  return { ...closure, isConnected };
}

/** Its `f` is a function or an op. */
export const SymbolicGradient = defineOp("SymbolicGradient", {
  inputs: { input: "...Tin" },
  outputs: { output: "...Tout" },
  attrs: { Tin: attr.types(undefined, 1), Tout: attr.types(undefined, 1), f: attr.func() },
  shape: ({ input }, { Tout }) => Tout.map((dtype, at) => (input[at]?.dtype === dtype ? input[at].shape : null)),
  acceptsPending: true,
  isTransparent: true,
  run({ input }, { Tout, f }) {
    const isOp = f.target === undefined && hasOp(f.name);
    const call = (inputs: Tensor[]) =>
      isOp ? execute(findOp(f.name), inputs, f.attrs) : resolveFunction(f).call(inputs);
    const isSource = Tout.map(() => true);
    return gradientsOf(call, input, isSource).map((gradient, at) => gradient ?? zeroFor(input[at], Tout[at]));
  },
});
