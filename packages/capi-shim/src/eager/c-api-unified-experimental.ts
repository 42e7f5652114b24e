// tensorflow/c/eager/c_api_unified_experimental.h: one way to write ops, which either runs them or traces a function.
import { attrToProto, dtypeFromCode } from "@eagerflow/core/formats";
import { graphToFunction, OperationBuilder, type Port } from "@eagerflow/core/formats/editable";
import { Tensor } from "@eagerflow/core/runtime";
import { ensure, StatusError } from "@eagerflow/core/tensor";
import type { TF_DataType } from "../constants.ts";
import {
  type CArray,
  checkIndex,
  type Int64,
  readArray,
  readInteger,
  readShape,
  readSize,
  readString,
} from "../convention/arguments.ts";
import { deleter, plain, reporting, waiting } from "../convention/functions.ts";
import { live, unexpected } from "../convention/misuse.ts";
import { liveContext, type TFE_Context, TFE_ContextOptions } from "../objects/context.ts";
import { functionsOf } from "../objects/graph.ts";
import { liveHandle, type TFE_TensorHandle } from "../objects/handle.ts";
import { TFE_Op } from "../objects/op.ts";
import {
  TF_AbstractFunction,
  TF_AbstractOp,
  TF_AbstractTensor,
  TF_ExecutionContext,
  TF_OutputList,
  Trace,
} from "../objects/unified.ts";

/** The shape of a function's parameter. A `num_dims` of -1 is an unknown rank. */
export interface TF_ParameterShape {
  readonly num_dims: number;
  readonly dim_sizes: CArray<Int64>;
}

const IMPLEMENTATION = "graphdef";

function expectState(condition: unknown, message: string): asserts condition {
  if (!condition) throw new StatusError("FAILED_PRECONDITION", message);
}

function traceOf(ctx: TF_ExecutionContext): Trace {
  const { target } = live(TF_ExecutionContext, ctx);
  ensure(target instanceof Trace, () => "The context is eager, but must be one from TF_CreateFunction");
  return target;
}

function eagerOf(ctx: TF_ExecutionContext): TFE_Context {
  const { target } = live(TF_ExecutionContext, ctx);
  ensure(!(target instanceof Trace), () => "The context traces a function, but must be eager");
  return liveContext(target);
}

function portOf(tensor: TF_AbstractTensor | null): Port {
  const { value } = live(TF_AbstractTensor, tensor as TF_AbstractTensor);
  ensure(!(value instanceof Tensor), () => "A function cannot capture an eager tensor; pass it as a parameter");
  return value;
}

function handleOf(tensor: TF_AbstractTensor): TFE_TensorHandle {
  const { value } = live(TF_AbstractTensor, tensor);
  ensure(value instanceof Tensor, () => "The tensor is part of a traced function, and has no value");
  return liveHandle(value);
}

/** The only one is `"graphdef"`, which is the default. */
export const TF_SetTracingImplementation = reporting("TF_SetTracingImplementation", undefined, (name: string): void => {
  ensure(
    readString(name) === IMPLEMENTATION,
    () => `There is no tracing implementation ${name}; use "${IMPLEMENTATION}"`,
  );
});

/** A context whose ops become a function. */
export const TF_CreateFunction = reporting("TF_CreateFunction", null, (fn_name: string) => {
  return new TF_ExecutionContext(new Trace(readString(fn_name)));
});

/** A context whose ops run, as those of `TFE_NewContext` do. */
export const TF_NewEagerExecutionContext = waiting(
  "TF_NewEagerExecutionContext",
  null,
  async (options: TFE_ContextOptions) =>
    new TF_ExecutionContext(await live(TFE_ContextOptions, options).createContext()),
);

/** An eager one deletes its `TFE_Context` too. */
export const TF_DeleteExecutionContext = deleter("TF_DeleteExecutionContext", TF_ExecutionContext);

/** The eager context itself, which is borrowed. */
export const TF_ExecutionContextGetTFEContext = reporting("TF_ExecutionContextGetTFEContext", null, eagerOf);

/** Adds the next parameter to a function that is being traced. */
export const TF_AddFunctionParameter = reporting(
  "TF_AddFunctionParameter",
  null,
  (func: TF_ExecutionContext, dtype: TF_DataType, shape: TF_ParameterShape) => {
    const { graph, parameters } = traceOf(func);
    if (typeof shape !== "object" || shape === null) throw unexpected("{ num_dims, dim_sizes }", shape);
    const oper = new OperationBuilder(graph, "Placeholder", `_input_${parameters.length}`)
      .setAttr("dtype", attrToProto(dtypeFromCode(readInteger(dtype))))
      .setAttr("shape", attrToProto(readShape(shape.dim_sizes, shape.num_dims), { kind: "shape", isList: false }))
      .finish();
    parameters.push({ oper, index: 0 });
    return new TF_AbstractTensor({ oper, index: 0 });
  },
);

/** The function from the parameters to `outputs`. The context is deleted either way. */
export const TF_FinalizeFunction = reporting(
  "TF_FinalizeFunction",
  null,
  (ctx: TF_ExecutionContext, outputs: TF_OutputList) => {
    const { graph, name, parameters: inputs } = traceOf(ctx);
    const { items } = live(TF_OutputList, outputs);
    ctx.isDeleted = true;
    return new TF_AbstractFunction(graphToFunction(graph, { name, inputs, outputs: items.map(portOf) }));
  },
);

/** Contexts keep their copies of it. */
export const TF_DeleteAbstractFunction = deleter("TF_DeleteAbstractFunction", TF_AbstractFunction);

/** Lets an eager context's ops call the function. As in TensorFlow, a function that is being traced cannot. */
export const TF_ExecutionContextRegisterFunction = reporting(
  "TF_ExecutionContextRegisterFunction",
  undefined,
  (ctx: TF_ExecutionContext, func: TF_AbstractFunction): void => {
    const { definition } = live(TF_AbstractFunction, func);
    if (live(TF_ExecutionContext, ctx).target instanceof Trace) {
      throw new StatusError(
        "UNIMPLEMENTED",
        "Only an eager context takes functions; to nest calls, use TF_GraphCopyFunction",
      );
    }
    functionsOf(eagerOf(ctx)).add(definition);
  },
);

/** An op with no type yet. */
export const TF_NewAbstractOp = plain(
  "TF_NewAbstractOp",
  (ctx: TF_ExecutionContext) => new TF_AbstractOp(live(TF_ExecutionContext, ctx)),
);
/** Its outputs stay valid. */
export const TF_DeleteAbstractOp = deleter("TF_DeleteAbstractOp", TF_AbstractOp);

const isTraced = (op: TF_AbstractOp) =>
  live(TF_ExecutionContext, live(TF_AbstractOp, op).context).target instanceof Trace;

/** Names its op or function. In an eager context this may be done again, and starts it afresh. */
export const TF_AbstractOpSetOpType = reporting(
  "TF_AbstractOpSetOpType",
  undefined,
  (op: TF_AbstractOp, op_type: string): void => {
    if (isTraced(op)) {
      expectState(op.traced === undefined, "The op has a type and a name already");
      op.type = readString(op_type);
      return;
    }
    op.eager?.release();
    op.eager = undefined;
    op.eager = new TFE_Op(eagerOf(op.context).op(readString(op_type)));
  },
);

/** Names the node of a traced op, after its type and before its attrs. A number makes the name unique. */
export const TF_AbstractOpSetOpName = reporting(
  "TF_AbstractOpSetOpName",
  undefined,
  (op: TF_AbstractOp, op_name: string): void => {
    const trace = traceOf(live(TF_AbstractOp, op).context);
    expectState(op.type !== undefined && op.traced === undefined, "An op is named once, after TF_AbstractOpSetOpType");
    op.traced = new OperationBuilder(trace.graph, op.type, `${readString(op_name)}/_${trace.nameCount++}`);
  },
);

function tracedOp({ traced }: TF_AbstractOp): OperationBuilder {
  expectState(traced, "The op needs TF_AbstractOpSetOpType and TF_AbstractOpSetOpName first");
  return traced;
}

function eagerOp({ eager }: TF_AbstractOp): TFE_Op {
  expectState(eager, "The op needs TF_AbstractOpSetOpType first");
  return eager;
}

/** Sets a `type` attr. */
export const TF_AbstractOpSetAttrType = reporting(
  "TF_AbstractOpSetAttrType",
  undefined,
  (op: TF_AbstractOp, attr_name: string, value: TF_DataType): void => {
    const proto = attrToProto(dtypeFromCode(readInteger(value)));
    if (isTraced(op)) tracedOp(op).setAttr(readString(attr_name), proto);
    else eagerOp(op).setAttrFromProto(readString(attr_name), proto);
  },
);

function addToTrace(op: TF_AbstractOp, inputs: readonly TF_AbstractTensor[]): Port[] {
  const builder = tracedOp(op);
  builder.inputs.push(...inputs.map(portOf));
  op.traced = undefined;
  const oper = builder.finish();
  return Array.from({ length: oper.outputCount }, (_, index) => ({ oper, index }));
}

function runEagerly(op: TF_AbstractOp, inputs: readonly TF_AbstractTensor[], room: number): Tensor[] {
  const eager = eagerOp(op);
  eagerOf(op.context);
  for (const handle of inputs.map(handleOf)) eager.addInput(handle);
  return eager.execute(room);
}

/** Runs or traces the op, and puts its outputs in `o`. An eager op needs `TF_OutputListSetNumOutputs` first. */
export const TF_ExecuteOperation = reporting(
  "TF_ExecuteOperation",
  undefined,
  (op: TF_AbstractOp, num_inputs: number, inputs: CArray<TF_AbstractTensor>, o: TF_OutputList): void => {
    const given = readArray(inputs, num_inputs, (input) => live(TF_AbstractTensor, input));
    const { room } = live(TF_OutputList, o);
    const outputs = isTraced(op) ? addToTrace(op, given) : runEagerly(op, given, Math.max(room, 0));
    for (const [position, output] of outputs.entries()) o.items[position] = new TF_AbstractTensor(output);
  },
);

/** Takes over the handle: deleting the result deletes it. */
export const TF_CreateAbstractTensorFromEagerTensor = reporting(
  "TF_CreateAbstractTensorFromEagerTensor",
  null,
  (t: TFE_TensorHandle) => new TF_AbstractTensor(liveHandle(t)),
);
/** The tensor's handle, which is borrowed. */
export const TF_AbstractTensorGetEagerTensor = reporting("TF_AbstractTensorGetEagerTensor", null, handleOf);
/** An eager one deletes its handle too. */
export const TF_DeleteAbstractTensor = deleter("TF_DeleteAbstractTensor", TF_AbstractTensor);

/** An empty list. */
export const TF_NewOutputList = (): TF_OutputList => new TF_OutputList();
/** Its tensors stay valid. */
export const TF_DeleteOutputList = deleter("TF_DeleteOutputList", TF_OutputList);

/** Makes room for an op's outputs. */
export const TF_OutputListSetNumOutputs = reporting(
  "TF_OutputListSetNumOutputs",
  undefined,
  (o: TF_OutputList, num_outputs: number): void => {
    live(TF_OutputList, o).room = readSize(num_outputs);
    o.items = Array.from({ length: o.room }, (_, position) => o.items[position] ?? null);
  },
);

/** Its length. */
export const TF_OutputListNumOutputs = plain(
  "TF_OutputListNumOutputs",
  (o: TF_OutputList) => live(TF_OutputList, o).items.length,
);

/** One tensor; or null, for room that no op has filled. */
export const TF_OutputListGet = plain("TF_OutputListGet", (o: TF_OutputList, i: number) => {
  const { items } = live(TF_OutputList, o);
  return items[checkIndex(i, items.length)];
});

/** Adds a tensor at the end. */
export const TF_OutputListPushBack = reporting(
  "TF_OutputListPushBack",
  undefined,
  (o: TF_OutputList, tensor: TF_AbstractTensor): void => {
    live(TF_OutputList, o).items.push(live(TF_AbstractTensor, tensor));
  },
);
