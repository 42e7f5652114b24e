// Branches and loops over functions. Each waits for nothing but its predicate.

import { isFollowed } from "../../autodiff/index.ts";
import { attr, defineOp } from "../../ops/define.ts";
import { ambient, endIteration, isAvailable, type Steps, type Tensor } from "../../runtime/index.ts";
import type { FunctionReference } from "../../table/index.ts";
import { type DType, ensure, formatShape, type PartialShape } from "../../tensor/index.ts";
import { branchRule, loopRule, recordAsOne } from "../control-gradients.ts";
import { Effects } from "../effects.ts";
import { resolveFunction } from "../function.ts";
import { hasState, invariantsOf, isTrue } from "../loops.ts";

const BRANCH_ATTRS = { Tin: attr.types(), Tout: attr.types(), output_shapes: attr.shapes([]) };

function statedShapes(dtypes: readonly DType[], shapes: readonly PartialShape[]): PartialShape[] {
  return dtypes.map((_, position) => shapes[position] ?? null);
}

function callTyped(callee: FunctionReference, inputs: readonly Tensor[], dtypes: readonly DType[]): Tensor[] {
  const outputs = resolveFunction(callee).call(inputs);
  const fits = outputs.length === dtypes.length && outputs.every(({ dtype }, at) => dtype === dtypes[at]);
  ensure(fits, () => `${callee.name} gives [${outputs.map(({ dtype }) => dtype)}], but must give [${dtypes}]`);
  return outputs;
}

function* branch(selector: Tensor, choose: () => FunctionReference, inputs: Tensor[], dtypes: readonly DType[]): Steps {
  yield selector;
  return callTyped(choose(), inputs, dtypes);
}

const chosenCase = (index: Tensor, branches: readonly FunctionReference[]) =>
  branches[index.dataSync()[0]] ?? branches.at(-1);

/** A tape sees the ops of a branch that can be chosen now. */
function isChoosable(selector: Tensor): boolean {
  return ambient.tracer === undefined && isAvailable(selector.value);
}

function defineIf(name: string, isStateful?: true) {
  return defineOp(name, {
    inputs: { cond: "Tcond", input: "...Tin" },
    outputs: { output: "...Tout" },
    attrs: { Tcond: attr.type(), then_branch: attr.func(), else_branch: attr.func(), ...BRANCH_ATTRS },
    shape: (_, { Tout, output_shapes }) => statedShapes(Tout, output_shapes),
    isStateful,
    acceptsPending: true,
    steps: ({ cond, input }, { then_branch, else_branch, Tout }) =>
      new Effects().around(branch(cond, () => (isTrue(cond) ? then_branch : else_branch), input, Tout)),
    whenRecorded({ cond, input }, attrs) {
      const { then_branch, else_branch, Tout } = attrs;
      if (!isFollowed(input)) return undefined;
      if (isChoosable(cond)) return callTyped(isTrue(cond) ? then_branch : else_branch, input, Tout);
      const rule = branchRule("If", [then_branch, else_branch].map(resolveFunction), [cond, ...input]);
      return recordAsOne(name, [cond, ...input], rule, attrs);
    },
  });
}

export const If = defineIf("If", true);
export const StatelessIf = defineIf("StatelessIf");

function defineCase(name: string, isStateful?: true) {
  return defineOp(name, {
    inputs: { branch_index: "int32", input: "...Tin" },
    outputs: { output: "...Tout" },
    attrs: { branches: attr.funcs(undefined, 1), ...BRANCH_ATTRS },
    shape({ branch_index: { shape } }, { Tout, output_shapes }) {
      ensure(!shape?.length, () => `branch_index has shape ${formatShape(shape)}, but must be a scalar`);
      return statedShapes(Tout, output_shapes);
    },
    isStateful,
    acceptsPending: true,
    steps: ({ branch_index: index, input }, { branches, Tout }) =>
      new Effects().around(branch(index, () => chosenCase(index, branches), input, Tout)),
    whenRecorded({ branch_index: index, input }, attrs) {
      if (!isFollowed(input)) return undefined;
      if (isChoosable(index)) return callTyped(chosenCase(index, attrs.branches), input, attrs.Tout);
      const rule = branchRule("Case", attrs.branches.map(resolveFunction), [index, ...input]);
      return recordAsOne(name, [index, ...input], rule, attrs);
    },
  });
}

export const Case = defineCase("Case", true);
export const StatelessCase = defineCase("StatelessCase");

/** Takes over `values`. */
function iterate(body: FunctionReference, values: Tensor[], dtypes: readonly DType[]): Tensor[] {
  const next = callTyped(body, values, dtypes);
  for (const value of values) value.dispose();
  endIteration();
  return next;
}

function* loop(cond: FunctionReference, body: FunctionReference, initial: Tensor[], dtypes: readonly DType[]): Steps {
  for (let values = initial; ; ) {
    // Running ahead of a suspended op would only pile up more of them.
    for (const { value } of values) if (value.arrival !== undefined) yield value.arrival;
    const verdicts = resolveFunction(cond).call(values);
    ensure(verdicts.length === 1, () => `${cond.name} gives ${verdicts.length} tensors, but must give one`);
    yield verdicts[0];
    if (!isTrue(verdicts[0])) return values;
    verdicts[0].dispose();
    values = iterate(body, values, dtypes);
  }
}

function defineWhile(name: string, isStateful?: true) {
  return defineOp(name, {
    inputs: { input: "...T" },
    outputs: { output: "...T" },
    attrs: {
      T: attr.types(),
      cond: attr.func(),
      body: attr.func(),
      output_shapes: attr.shapes([]),
      parallel_iterations: attr.int(10),
    },
    shape: (_, { T, output_shapes }) => statedShapes(T, output_shapes),
    isStateful,
    acceptsPending: true,
    invariants: ({ body }) => invariantsOf(resolveFunction(body)),
    steps: ({ input }, { cond, body, T }) => new Effects().around(loop(cond, body, input, T)),
    whenRecorded({ input }, attrs) {
      if (!isFollowed(input)) return undefined;
      const [cond, body] = [attrs.cond, attrs.body].map(resolveFunction);
      let values = input.map((value) => value.share());
      // The op asks again after a verdict that was not at hand, which only a condition without state allows.
      // A loop that may be cancelled must be free to wait, which it is not here.
      for (const isRepeatable = !ambient.tracer && !ambient.cancellation && !hasState(cond); isRepeatable; ) {
        using verdict = cond.call(values)[0];
        if (!isAvailable(verdict.value)) break;
        if (!isTrue(verdict)) return values;
        values = iterate(attrs.body, values, attrs.T);
      }
      return recordAsOne(name, values, loopRule(cond, body, values, attrs.output_shapes), attrs);
    },
  });
}

export const While = defineWhile("While", true);
export const StatelessWhile = defineWhile("StatelessWhile");
