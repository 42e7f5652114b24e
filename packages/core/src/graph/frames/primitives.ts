// The signatures of TensorFlow 1's control flow. The frame executor gives these ops their meaning.
import { attr, defineOp } from "../../ops/define.ts";
import type { Tensor } from "../../runtime/index.ts";
import type { AttrDeclarations } from "../../table/index.ts";
import { invalidArgument, withRank } from "../../tensor/index.ts";
import { commonShape } from "../loops.ts";

function refuse(): Tensor[] {
  throw invalidArgument("it can only run in a graph; use tf.cond or tf.whileLoop");
}

function defineSwitch(name: string) {
  return defineOp(name, {
    inputs: { data: "T", pred: "bool" },
    outputs: { output_false: "T", output_true: "T" },
    attrs: { T: attr.type() },
    shape({ data, pred }) {
      withRank(pred.shape, 0, "pred");
      return [data.shape, data.shape];
    },
    run: refuse,
  });
}

function defineMerge(name: string) {
  return defineOp(name, {
    inputs: { inputs: "N*T" },
    outputs: { output: "T", value_index: "int32" },
    attrs: { T: attr.type(), N: attr.int(undefined, 1) },
    shape: ({ inputs }) => [inputs.map(({ shape }) => shape).reduce(commonShape), []],
    run: refuse,
  });
}

function defineCrossing(name: string, attrs: AttrDeclarations = {}) {
  return defineOp(name, {
    inputs: { data: "T" },
    outputs: { output: "T" },
    attrs: { T: attr.type(), ...attrs },
    shape: ({ data }) => data.shape,
    isAlias: true,
  });
}

const FRAME_ATTRS = { frame_name: attr.string(), is_constant: attr.bool(false), parallel_iterations: attr.int(10) };

export const Switch = defineSwitch("Switch");
export const RefSwitch = defineSwitch("RefSwitch");
export const Merge = defineMerge("Merge");
export const RefMerge = defineMerge("RefMerge");
export const Enter = defineCrossing("Enter", FRAME_ATTRS);
export const RefEnter = defineCrossing("RefEnter", FRAME_ATTRS);
export const Exit = defineCrossing("Exit");
export const RefExit = defineCrossing("RefExit");
export const NextIteration = defineCrossing("NextIteration");
export const RefNextIteration = defineCrossing("RefNextIteration");

export const LoopCond = defineOp("LoopCond", {
  inputs: { input: "bool" },
  outputs: { output: "bool" },
  shape: ({ input }) => withRank(input.shape, 0, "input"),
  isAlias: true,
  gradient: null,
});

export const ControlTrigger = defineOp("ControlTrigger", { inputs: {}, outputs: {}, shape: () => [], run: () => [] });
