// The gradients of branches and loops whose predicates are not at hand. Nothing is computed twice: the forward op is
// replaced by one that also gives its residuals, so random numbers and variables have the values that they had.
import {
  Differentiator,
  ForwardAccumulator,
  GradientTape,
  isDifferentiable,
  isFollowed,
  offerEntry,
  retain,
} from "../autodiff/index.ts";
import { accumulate, add, invoke, invokeAll, sub, zerosShapedLike } from "../ops/emit.ts";
import {
  ambient,
  execute,
  type Recorder,
  type Tensor,
  type TensorType,
  Trie,
  tensor,
  tensorType,
  withAmbient,
  withoutRecording,
} from "../runtime/index.ts";
import { type Attrs, findOp } from "../table/index.ts";
import { type DType, type PartialShape, StatusError, UNKNOWN } from "../tensor/index.ts";
import type { GraphFunction } from "./function.ts";
import { spellShape } from "./list-calls.ts";
import { invariantsOf } from "./loops.ts";
import { type Differentiable, dependents, Pullback, recorded, spread, where } from "./pullback.ts";
import { emitBranches, emitLoop, withShape } from "./structured.ts";
import { type InputSpecification, specificationOf } from "./tracer.ts";

/** Bounds the types of inputs that one function keeps gradients for, in trie nodes for each input. */
const CACHE_NODES_PER_INPUT = 96;

/** How to differentiate one op, once it is known which of its inputs' gradients are wanted. */
export interface Rule {
  readonly functions: readonly GraphFunction[];
  readonly specifications: readonly InputSpecification[];
  targets(isWanted: readonly boolean[]): boolean[];
  define(inputs: Tensor[], isWanted: readonly boolean[], isTarget: readonly boolean[]): Differentiable;
}

/** A gradient of zero for `input`, which may be a variable's handle. */
export function zeroFor(input: Tensor, dtype: DType): Tensor {
  return zerosShapedLike(input.dtype === "resource" ? invoke("ReadVariableOp", { resource: input, dtype }) : input);
}

function emptyList({ dtype: element_dtype, shape }: TensorType): Tensor {
  return invoke("EmptyTensorList", { element_shape: spellShape(shape), max_num_elements: UNKNOWN, element_dtype });
}

/** Its first input is the selector. */
export function branchRule(op: "If" | "Case", functions: readonly GraphFunction[], given: readonly Tensor[]): Rule {
  const specifications = given.map(specificationOf);
  return {
    functions,
    specifications,
    targets(isWanted) {
      const reached = functions.map((branch) => dependents(branch, isWanted.slice(1)));
      return reached[0].map((_, position) => reached.some((each) => each[position]));
    },
    define([selector, ...inputs], isWanted, isTarget) {
      const parts = functions.map((branch) => {
        const define = (values: Tensor[]) => recorded((all) => branch.call(all), values, isWanted.slice(1), isTarget);
        return new Pullback(branch.name, specifications.slice(1), isTarget, define, branch.graph.isTransient);
      });
      // Each branch gives the residuals of all, with a stand-in for each that is not its own.
      const isKept = parts.map(({ residuals }) => residuals.map(({ position }) => position < 0));
      const types = parts.map(({ residuals }, number) => where(isKept[number], residuals).map(({ type }) => type));
      const standIn = ({ dtype }: TensorType) =>
        dtype === "variant" ? emptyList(tensorType("float32", null)) : tensor([], [0], dtype);
      const forward = parts.map((part, number) => () => {
        const [outputs, residuals] = part.forward(inputs);
        const kept = types.map((list, other) =>
          other === number ? where(isKept[number], residuals) : list.map(standIn),
        );
        return [...outputs, ...kept.flat()];
      });
      const results = emitBranches(op, selector, forward);
      const outputs = results.splice(0, isTarget.length);
      const kept = types.map(({ length }) => results.splice(0, length));

      function pullback(upstream: Tensor[]) {
        const dtypes = inputs.map(
          (_, position) => parts.map((part) => part.gradientTypes[position]).find(Boolean)?.dtype,
        );
        const backward = parts.map((part, number) => () => {
          const shaped = kept[number].map((residual, slot) => withShape(residual, types[number][slot].shape));
          const residuals = spread(isKept[number], shaped, (slot) => inputs[part.residuals[slot].position]);
          const gradients = part.backward(upstream, residuals);
          return dtypes.flatMap((dtype, position) =>
            dtype ? [gradients[position] ?? zeroFor(inputs[position], dtype)] : [],
          );
        });
        return [null, ...spread(dtypes.map(Boolean), emitBranches(op, selector, backward), () => null)];
      }
      return { outputs, pullback };
    },
  };
}

export function loopRule(
  cond: GraphFunction,
  body: GraphFunction,
  given: readonly Tensor[],
  stated: readonly PartialShape[],
): Rule {
  const isInvariant = invariantsOf(body);
  const varies = isInvariant.map((each) => !each);
  const specifications = given.map((input, position) => ({
    ...specificationOf(input),
    ...(varies[position] && { type: tensorType(input.dtype, stated[position] ?? null) }),
  }));
  const shapes = specifications.map(({ type }) => type.shape);
  const either = (a: readonly boolean[], b: readonly boolean[]) => a.map((each, position) => each || b[position]);
  return {
    functions: [body, cond],
    specifications,
    targets(isWanted) {
      // A dependence may take several iterations to reach a variable.
      let isActive = isWanted;
      for (let before = ""; before !== `${isActive}`; isActive = either(isActive, dependents(body, isActive)))
        before = `${isActive}`;
      return isActive.map((each, position) => each && varies[position]);
    },
    define(inputs, isWanted, isTarget) {
      function defineStep(values: Tensor[]): Differentiable {
        const { outputs, pullback } = recorded((all) => body.call(all), values, either(isWanted, isTarget), isTarget);
        const carried = (gradient: Tensor | null, position: number) =>
          gradient ?? (isTarget[position] ? zerosShapedLike(values[position]) : null);
        return { outputs, pullback: (upstream) => pullback(upstream).map(carried) };
      }
      const step = new Pullback(body.name, specifications, isTarget, defineStep, body.graph.isTransient);
      const { residuals, gradientTypes } = step;
      const isKept = residuals.map(({ position }) => !isInvariant[position]);
      const types = where(isKept, residuals).map(({ type }) => type);
      const withInvariants = (values: Tensor[]) => spread(varies, values, (position) => inputs[position]);

      // Its variables are a count of iterations, a list for each residual that varies, and then the loop's own.
      const [count, ...results] = emitLoop(
        (values) => cond.call(withInvariants(values.slice(1 + types.length)))[0],
        ([done, ...values]) => {
          const lists = values.splice(0, types.length);
          const [next, all] = step.forward(withInvariants(values));
          const push = (item: Tensor, slot: number) =>
            invoke("TensorListPushBack", { input_handle: lists[slot], tensor: item });
          return [add(done, 1), ...where(isKept, all).map(push), ...where(varies, next)];
        },
        [tensor(0, [], "int32"), ...types.map(emptyList), ...where(varies, inputs)],
        [[], ...types.map(() => []), ...where(varies, shapes)],
      );
      const history = results.splice(0, types.length);

      // A variable's gradient is carried back through the iterations, and an invariant's is summed over them.
      function pullback(upstream: Tensor[]) {
        const isCarried = gradientTypes.map(Boolean);
        const first = spread(isTarget, upstream, (position) => {
          const gradient = gradientTypes[position];
          return gradient && zeroFor(inputs[position], gradient.dtype);
        });
        const last = emitLoop(
          ([left]) => invoke("Greater", { x: left, y: 0 }),
          ([left, ...values]) => {
            const popped = types.map(({ dtype: element_dtype, shape }, slot) =>
              invokeAll("TensorListPopBack", {
                input_handle: values[slot],
                element_shape: spellShape(shape),
                element_dtype,
              }),
            );
            const items = popped.map(([, item]) => item);
            const sofar = spread(isCarried, values.slice(types.length), () => null) as Tensor[];
            const read = spread(isKept, items, (slot) => inputs[residuals[slot].position]);
            const gradients = step.backward(where(isTarget, sofar), read).map((gradient, position) => {
              return gradient && isInvariant[position] ? accumulate(sofar[position], gradient) : gradient;
            });
            return [sub(left, 1), ...popped.map(([rest]) => rest), ...(where(isCarried, gradients) as Tensor[])];
          },
          [count, ...history, ...(where(isCarried, first) as Tensor[])],
          [[], ...types.map(() => []), ...where(isCarried, first).map((gradient) => gradient?.partialShape)],
        );
        return spread(isCarried, last.slice(1 + types.length), () => null);
      }
      return { outputs: withInvariants(results), pullback };
    },
  };
}

const pullbacks = new WeakMap<GraphFunction, Trie<Pullback>>();

function pullbackFor({ functions, specifications, targets, define }: Rule, isWanted: readonly boolean[]): Pullback {
  const [owner] = functions;
  const cache = pullbacks.get(owner) ?? new Trie<Pullback>(CACHE_NODES_PER_INPUT * (specifications.length + 1));
  pullbacks.set(owner, cache);
  const types = specifications.flatMap(({ type, contents }) => [type, contents]);
  const node = cache.root.stepThrough([...functions, ...isWanted, ...types]);
  if (node.item !== undefined) return node.item;
  const isTarget = targets(isWanted);
  const defineApart = (inputs: Tensor[]) => {
    const { outputs, pullback } = define(inputs, isWanted, isTarget);
    if (where(isTarget, outputs).some(({ dtype }) => dtype === "resource"))
      throw new StatusError(
        "UNIMPLEMENTED",
        "A gradient cannot reach a variable whose handle a branch or a loop chooses",
      );
    // A tape must be able to tell a target from the input that it may turn out to be.
    return { outputs: outputs.map((input, at) => (isTarget[at] ? invoke("Identity", { input }) : input)), pullback };
  };
  node.item = new Pullback(owner.name, specifications, isTarget, defineApart, owner.graph.isTransient);
  return node.item;
}

/** Makes it an error to differentiate `outputs`, but not to compute them. */
function offerRefusal(name: string, inputs: readonly Tensor[], outputs: readonly Tensor[], error: unknown): void {
  const made = outputs.filter(({ id, dtype }) => isDifferentiable(dtype) && !inputs.some((input) => input.id === id));
  const backward = () => {
    throw error;
  };
  offerEntry(inputs, made, () => ({ name, backward }));
}

/** The op's outputs, which are one entry to each tape. */
export function recordAsOne(name: string, inputs: readonly Tensor[], rule: Rule, attrs: Attrs): Tensor[] {
  const all = ambient.recorders.filter((recorder) => recorder instanceof Differentiator);
  // The tapes around the innermost see the op that gives the residuals, and so can take higher derivatives.
  const isNested = all.every((recorder) => recorder instanceof GradientTape);
  const served: Recorder[] = isNested ? all.filter((tape) => tape.follows(inputs)).slice(0, 1) : all;
  const inner = { recorders: served };
  const outer = { recorders: ambient.recorders.filter((recorder) => !served.includes(recorder)) };
  const isWanted = withAmbient(inner, () => inputs.map((input) => isFollowed([input])));
  let pullback: Pullback;
  try {
    pullback = pullbackFor(rule, isWanted);
  } catch (error) {
    const outputs = withoutRecording(() => execute(findOp(name), inputs, attrs));
    offerRefusal(name, inputs, outputs, error);
    return outputs;
  }
  const [outputs, residuals] = withAmbient(outer, () => pullback.forward(inputs));
  withAmbient(inner, () => {
    offerEntry(inputs, where(pullback.isTarget, outputs), () => {
      const saved = residuals.map((residual) => retain(residual, true));
      return { name, saved, backward: (upstream) => pullback.backward(upstream, saved) };
    });
    if (all.length === 1 && all[0] instanceof ForwardAccumulator) return;
    const message = `${name}: in a trace or on a GPU value, only nested tapes can take its second derivatives`;
    offerRefusal(name, inputs, residuals, new StatusError("UNIMPLEMENTED", message));
  });
  return outputs;
}
