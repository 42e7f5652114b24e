import { ambient, callSynchronously, Owner, scoped, Tensor, Variable } from "../runtime/index.ts";
import { ensure } from "../tensor/index.ts";
import { retain } from "./entries.ts";
import { offerEntry } from "./tape.ts";

/** Keeps tensors for the gradient function. */
export type GradSaveFunc = (tensors: Tensor[]) => void;

export interface CustomGradient {
  value: Tensor;
  /** A gradient, or `null`, for each input. */
  gradFunc(dy: Tensor, saved: Tensor[]): Tensor | (Tensor | null)[];
}

/**
 * A function with a gradient of your own. `body` takes the inputs and then a `save` function. Tensors and variables
 * that it captures count as constants.
 *
 * @example
 * const clipGradient = tf.customGrad((x) => ({ value: x, gradFunc: (dy) => dy.clipByValue(-1, 1) }));
 */
export function customGrad(
  body: (...inputsThenSave: (Tensor & GradSaveFunc)[]) => CustomGradient,
): (...inputs: Tensor[]) => Tensor {
  ensure(typeof body === "function", () => "customGrad takes a function");
  return (...given) =>
    scoped(() => {
      ensure(
        given.every((input) => input instanceof Tensor),
        () => "Every argument of a function made by customGrad must be a tensor",
      );
      const inputs = given.map((input) => (input instanceof Variable ? input.share() : input));
      let kept: Tensor[] = [];
      const save: GradSaveFunc = (tensors) => {
        kept = tensors.map((tensor) => tensor.share());
      };
      // Tapes see the body too, so that a second derivative can pass through what it saves.
      const result = callSynchronously("customGrad", () => body(...([...inputs, save] as Parameters<typeof body>)));
      ensure(result?.value instanceof Tensor && typeof result.gradFunc === "function", () => {
        return "The function given to customGrad must return { value, gradFunc }: a tensor and a function";
      });
      const { tracer } = ambient;
      const gradientsFor = (upstream: Tensor, saved: Tensor[]) =>
        checkedGradients(result.gradFunc(upstream, saved), inputs.length);
      if (tracer !== undefined)
        return tracer.withGradient(result.value, inputs, (upstream) => gradientsFor(upstream, kept));
      const output = result.value.share(Owner.scope, true);
      offerEntry(inputs, [output], () => {
        const saved = kept.map((tensor) => retain(tensor, true));
        return {
          name: "customGrad",
          saved,
          backward: ([upstream]) => gradientsFor(upstream, saved),
        };
      });
      return output;
    });
}

function checkedGradients(returned: Tensor | (Tensor | null)[], count: number): (Tensor | null)[] {
  const gradients = Array.isArray(returned) ? returned : [returned];
  const isValid = gradients.length === count && gradients.every((each) => each === null || each instanceof Tensor);
  ensure(isValid, () => `The gradFunc of customGrad must return a tensor or null for each of its ${count} inputs`);
  return gradients;
}
