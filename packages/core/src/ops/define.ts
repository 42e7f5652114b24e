import type { Tensor } from "../runtime/index.ts";
import { type Arguments, type AttrDeclarations, type OpDefinition, type OpEntry, registerOp } from "../table/index.ts";

export { attr } from "../table/index.ts";

/** Adds an op to the table. Export the result under the op's name from `ops/index.ts`, and `tf.raw` has it. */
export function defineOp<
  const Inputs extends Arguments,
  const Outputs extends Arguments,
  const Declarations extends AttrDeclarations = Record<never, never>,
  const Constant extends keyof Inputs = never,
>(
  name: string,
  entry: OpEntry<Inputs, Outputs, Declarations, Constant, Tensor>,
): OpDefinition<Inputs, Outputs, Declarations> {
  const definition = registerOp(name, entry as unknown as Parameters<typeof registerOp>[1]);
  return definition as OpDefinition<Inputs, Outputs, Declarations>;
}

/**
 * The same op with a gradient. TensorFlow declares that some gradient ops have none, which would make second
 * derivatives and forward mode silently zero; so our own gradients run those ops in this form.
 */
export function withGradient<
  Inputs extends Arguments,
  Outputs extends Arguments,
  Declarations extends AttrDeclarations,
>(
  definition: OpDefinition<Inputs, Outputs, Declarations>,
  gradient: OpEntry<Inputs, Outputs, Declarations, never, Tensor>["gradient"],
): OpDefinition<Inputs, Outputs, Declarations> {
  return { ...definition, entry: { ...definition.entry, gradient: gradient as OpDefinition["entry"]["gradient"] } };
}
