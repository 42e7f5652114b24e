// A computation and its gradient as two functions. The first also gives the residuals: what the second reads of it.
import { GradientTape, isDifferentiable } from "../autodiff/index.ts";
import { dispose, Owner, type Prototype, scoped, type Tensor } from "../runtime/index.ts";
import type { GraphFunction } from "./function.ts";
import { originOf } from "./loops.ts";
import { type Closure, FunctionTracer, type InputSpecification, specificationOf, symbolOf } from "./tracer.ts";

export interface Differentiable {
  readonly outputs: Tensor[];
  /** Given a gradient for each target, one for each input, or `null`. */
  pullback(upstream: Tensor[]): (Tensor | null)[];
}

export function where<Item>(mask: readonly boolean[], items: readonly Item[]): Item[] {
  return items.filter((_, position) => mask[position]);
}

/** The inverse of `where`: `items` at the positions that `mask` marks, and `fallback`'s at the others. */
export function spread<Item, Other>(
  mask: readonly boolean[],
  items: readonly Item[],
  fallback: (position: number) => Other,
) {
  let next = 0;
  return mask.map((isMarked, position) => (isMarked ? items[next++] : fallback(position)));
}

/** Has the forward function take the shapes of its own tensors, so that only those are kept. */
class BackwardTracer extends FunctionTracer {
  readonly #forward: FunctionTracer;
  readonly #shapes = new Map<string, Tensor[] | undefined>();

  constructor(name: string, forward: FunctionTracer) {
    super(name, forward.graph.isTransient);
    this.#forward = forward;
  }

  override trace(prototype: Prototype, inputs: readonly Tensor[]): Tensor[] | undefined {
    const { definition, outputDTypes } = prototype;
    const symbol = definition.entry.readsOnlyShapes && inputs.length === 1 ? symbolOf(inputs[0]) : undefined;
    if (symbol?.node.graph !== this.#forward.graph) return super.trace(prototype, inputs);
    const key = `${definition.name} ${outputDTypes} ${symbol.name}`;
    const shapes =
      this.#shapes.get(key) ?? this.#forward.trace(prototype, inputs)?.map((each) => each.share(Owner.internal));
    this.#shapes.set(key, shapes);
    return shapes?.map((each) => each.share());
  }
}

export class Pullback {
  /** For each output, whether `backward` takes a gradient for it. */
  readonly isTarget: readonly boolean[];
  #forward!: Closure;
  #backward!: GraphFunction;
  #isConnected: boolean[] = [];

  constructor(
    name: string,
    inputs: readonly InputSpecification[],
    isTarget: readonly boolean[],
    define: (inputs: Tensor[]) => Differentiable,
    isTransient?: boolean,
  ) {
    this.isTarget = isTarget;
    const forward = new FunctionTracer(`${name}_forward`, isTransient);
    scoped(() => {
      // Made first, so that it takes the forward pass's constants for constants.
      const backward = forward.run(() => new BackwardTracer(`${name}_backward`, forward));
      const { outputs, pullback } = forward.run(() => define(inputs.map((input) => forward.input(input))));
      const upstream = where(isTarget, outputs).map((output) => backward.input(specificationOf(output)));
      const gradients = backward.run(() => pullback(upstream));
      const { definition, captures } = backward.finish(gradients.filter((gradient) => gradient !== null));
      this.#isConnected = gradients.map(Boolean);
      this.#backward = definition;
      this.#forward = forward.finish([...outputs, ...captures]);
      dispose(captures);
    });
  }

  /** The types of the gradients that `backward` gives. */
  get gradientTypes() {
    return spread(this.#isConnected, this.#backward.outputs, () => null);
  }

  /** The type of each residual, and the position of the input that it is, or else -1. */
  get residuals() {
    const { inputs, outputs } = this.#forward.definition;
    return outputs.slice(this.isTarget.length).map((output) => {
      const position = inputs.indexOf(originOf(output));
      return { type: output.type, position: position < this.#isConnected.length ? position : -1 };
    });
  }

  forward(inputs: readonly Tensor[]): [outputs: Tensor[], residuals: Tensor[]] {
    const results = this.#forward.definition.call([...inputs, ...this.#forward.captures]);
    return [results.splice(0, this.isTarget.length), results];
  }

  backward(upstream: readonly Tensor[], residuals: readonly Tensor[]): (Tensor | null)[] {
    return spread(this.#isConnected, this.#backward.call([...upstream, ...residuals]), () => null);
  }
}

/** Runs `call` under a tape of its own, which follows the inputs that `isSource` marks. */
export function recorded(
  call: (inputs: Tensor[]) => Tensor[],
  inputs: Tensor[],
  isSource: readonly boolean[],
  isTarget: readonly boolean[],
): Differentiable {
  const tape = new GradientTape({ watchAccessedVariables: false });
  tape.watch(where(isSource, inputs));
  const outputs = tape.record(() => call(inputs));
  return {
    outputs,
    pullback: (outputGradients) => tape.gradient(where(isTarget, outputs), inputs, { outputGradients }),
  };
}

/** For each output, whether a gradient could flow from it to an input that `isSource` marks. */
export function dependents({ inputs, nodes, outputs }: GraphFunction, isSource: readonly boolean[]): boolean[] {
  const reached = new Set(where(isSource, inputs));
  for (const node of nodes) {
    if (node.definition.entry.gradient === null || !node.inputs.some((input) => reached.has(input))) continue;
    for (const output of node.outputs) if (isDifferentiable(output.dtype)) reached.add(output);
  }
  return outputs.map((output) => reached.has(output));
}
