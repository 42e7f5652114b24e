// The stacks in which TensorFlow 1's loops keep values for their gradients.
import { attr, defineOp } from "../../ops/define.ts";
import { dispose, Owner, resourceHandle, type Tensor } from "../../runtime/index.ts";
import { type DType, ensure } from "../../tensor/index.ts";
import { StepResource } from "./steps.ts";

class Stack extends StepResource {
  readonly dtype: DType;
  readonly capacity: number;
  readonly items: Tensor[] = [];

  constructor(dtype: DType, capacity: number) {
    super();
    this.dtype = dtype;
    this.capacity = capacity;
  }

  protected clear(): void {
    dispose(this.items.splice(0));
  }
}

function stackOf(handle: Tensor, dtype?: DType): Stack {
  const stack = StepResource.find(handle, Stack, "stack");
  ensure(dtype === undefined || dtype === stack.dtype, () => `the stack holds ${stack.dtype}, not ${dtype}`);
  return stack;
}

export const StackV2 = defineOp("StackV2", {
  inputs: { max_size: "int32" },
  outputs: { handle: "resource" },
  attrs: { elem_type: attr.type(), stack_name: attr.string("") },
  constants: ["max_size"],
  shape: () => [],
  isStateful: true,
  run: ({ max_size: [capacity] }, { elem_type }) => resourceHandle(new Stack(elem_type, capacity)),
});

export const StackPushV2 = defineOp("StackPushV2", {
  inputs: { handle: "resource", elem: "T" },
  outputs: { output: "T" },
  attrs: { T: attr.type(), swap_memory: attr.bool(false) },
  shape: ({ elem }) => elem.shape,
  isStateful: true,
  run({ handle, elem }) {
    const { items, capacity } = stackOf(handle, elem.dtype);
    ensure(items.length !== capacity, () => `the stack is full: it holds at most ${capacity} elements`);
    items.push(elem.share(Owner.internal));
    return elem;
  },
});

export const StackPopV2 = defineOp("StackPopV2", {
  inputs: { handle: "resource" },
  outputs: { elem: "elem_type" },
  attrs: { elem_type: attr.type() },
  shape: () => null,
  isStateful: true,
  run({ handle }, { elem_type }) {
    using top = stackOf(handle, elem_type).items.pop();
    ensure(top, () => "the stack is empty");
    return top.share();
  },
});

export const StackCloseV2 = defineOp("StackCloseV2", {
  inputs: { handle: "resource" },
  outputs: {},
  shape: () => [],
  isStateful: true,
  run({ handle }) {
    stackOf(handle).release();
    return [];
  },
});
