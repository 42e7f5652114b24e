// Traces JavaScript functions over flat lists of tensors into the ops `If`, `Case` and `While`.
import { invoke, invokeAll } from "../ops/emit.ts";
import { ambient, dispose, scoped, type Tensor, tensorType } from "../runtime/index.ts";
import type { PartialShape } from "../tensor/index.ts";
import { GraphFunction } from "./function.ts";
import { commonShape, hasState } from "./loops.ts";
import {
  addPlaceholder,
  type Closure,
  FunctionTracer,
  type InputSpecification,
  specificationOf,
  trace,
} from "./tracer.ts";

function traceInner(
  name: string,
  inputs: readonly InputSpecification[],
  body: (values: Tensor[]) => Tensor[],
): Closure {
  const isTransient = ambient.tracer instanceof FunctionTracer ? ambient.tracer.graph.isTransient : true;
  return trace(name, inputs, (...values) => body(values), isTransient);
}

/** Runs `emit` on functions that all take every capture of any of them, and then lets the captures go. */
function withSharedInputs(
  traceAll: (closures: Closure[]) => void,
  emit: (definitions: GraphFunction[], captures: Tensor[], prefix: string) => Tensor[],
): Tensor[] {
  const closures: Closure[] = [];
  try {
    traceAll(closures);
    const captures = [...new Map(closures.flatMap((each) => each.captures).map((each) => [each.id, each])).values()];
    const definitions = closures.map(({ definition, captures: own }) => {
      const count = definition.inputs.length - own.length;
      const shared = captures.map((capture) => {
        const position = own.findIndex(({ id }) => id === capture.id);
        if (position >= 0) return definition.inputs[count + position];
        return addPlaceholder(definition.graph, specificationOf(capture), "unused");
      });
      return new GraphFunction({ ...definition, inputs: [...definition.inputs.slice(0, count), ...shared] });
    });
    return emit(definitions, captures, definitions.some(hasState) ? "" : "Stateless");
  } finally {
    for (const { captures } of closures) dispose(captures);
  }
}

/** The results of the one of `branches` that `selector` picks. An `If` takes the first where it is true. */
export function emitBranches(op: "If" | "Case", selector: Tensor, branches: readonly (() => Tensor[])[]): Tensor[] {
  return withSharedInputs(
    (closures) => {
      for (const branch of branches) closures.push(traceInner("branch", [], branch));
    },
    (definitions, input, prefix) => {
      const [{ outputs }] = definitions;
      const shapesAt = (position: number) => definitions.map((each) => each.outputs[position].type.shape);
      const output_shapes = outputs.map((_, position) => shapesAt(position).reduce(commonShape));
      const functions = definitions.map(({ reference }) => reference);
      const choice =
        op === "If"
          ? { cond: selector, then_branch: functions[0], else_branch: functions[1] }
          : { branch_index: selector, branches: functions };
      return invokeAll(prefix + op, { ...choice, input, Tout: outputs.map(({ dtype }) => dtype), output_shapes });
    },
  );
}

/** `value`, known to have `shape`. Where tracing cannot tell that it does, that is checked as it runs. */
export function withShape(value: Tensor, shape: PartialShape): Tensor {
  const isImplied = `${commonShape(value.partialShape, shape)}` === `${shape}`;
  return isImplied ? value : invoke("EnsureShape", { input: value, shape });
}

/**
 * The loop's last values. Each variable keeps to its entry in `invariants`. One that has none starts from its first
 * shape, and the body is traced again for as long as it makes that vaguer.
 */
export function emitLoop(
  condition: (values: Tensor[]) => Tensor,
  body: (values: Tensor[]) => Tensor[],
  initial: readonly Tensor[],
  invariants: readonly (PartialShape | undefined)[],
): Tensor[] {
  const constrained = (values: readonly Tensor[]) =>
    values.map((value, position) => withShape(value, invariants[position] ?? null));
  let types = initial.map(({ dtype, partialShape }, position) =>
    tensorType(dtype, invariants[position] === undefined ? partialShape : invariants[position]),
  );
  const traceAll = (closures: Closure[]): void => {
    const inputs = initial.map((value, position) => ({ ...specificationOf(value), type: types[position] }));
    closures.push(traceInner("loop_body", inputs, (values) => constrained(body(values))));
    const { outputs } = closures[0].definition;
    types = types.map(({ dtype, shape }, position) =>
      tensorType(dtype, commonShape(shape, outputs[position].type.shape)),
    );
    if (types.every((type, position) => `${type.shape}` === `${inputs[position].type.shape}`)) {
      closures.push(traceInner("loop_condition", inputs, (values) => [condition(values)]));
      return;
    }
    dispose(closures.pop()?.captures);
    traceAll(closures);
  };
  return scoped(() =>
    withSharedInputs(traceAll, ([step, test], captures, prefix) => {
      const passing = new GraphFunction({ ...step, outputs: [...step.outputs, ...step.inputs.slice(initial.length)] });
      const output_shapes = passing.inputs.map(({ type }) => type.shape);
      const input = [...constrained(initial), ...captures];
      const outputs = invokeAll(`${prefix}While`, {
        input,
        cond: test.reference,
        body: passing.reference,
        output_shapes,
      });
      return outputs.slice(0, initial.length);
    }),
  );
}
