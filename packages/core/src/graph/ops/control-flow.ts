// Branches and loops over functions. Each waits for nothing but its predicate.
import { attr, defineOp } from "../../ops/define.ts";
import { dispose, type Steps, type Tensor } from "../../runtime/index.ts";
import type { FunctionReference } from "../../table/index.ts";
import { type DType, ensure, formatShape, type PartialShape } from "../../tensor/index.ts";
import { Effects } from "../effects.ts";
import { resolveFunction } from "../function.ts";
import { invariantsOf, isTrue } from "../loops.ts";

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
      new Effects().around(branch(index, () => branches[index.dataSync()[0]] ?? branches.at(-1), input, Tout)),
  });
}

export const Case = defineCase("Case", true);
export const StatelessCase = defineCase("StatelessCase");

function* loop(cond: FunctionReference, body: FunctionReference, initial: Tensor[], dtypes: readonly DType[]): Steps {
  for (let values = initial; ; ) {
    // Running ahead of a suspended op would only pile up more of them.
    for (const { value } of values) if (value.arrival !== undefined) yield value.arrival;
    const verdicts = resolveFunction(cond).call(values);
    ensure(verdicts.length === 1, () => `${cond.name} gives ${verdicts.length} tensors, but must give one`);
    yield verdicts[0];
    if (!isTrue(verdicts[0])) return values;
    const next = callTyped(body, values, dtypes);
    dispose([verdicts, values]);
    values = next;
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
  });
}

export const While = defineWhile("While", true);
export const StatelessWhile = defineWhile("StatelessWhile");
