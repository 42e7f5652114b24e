import type { FunctionDef } from "@eagerflow/core/formats";
import { EditableGraph, type OperationBuilder, type Port } from "@eagerflow/core/formats/editable";
import type { Context, Tensor } from "@eagerflow/core/runtime";
import { Opaque } from "../convention/misuse.ts";
import { deleteContext } from "./context.ts";
import type { TFE_Op } from "./op.ts";

/** A function that is being traced. */
export class Trace {
  readonly name: string;
  readonly graph = new EditableGraph();
  readonly parameters: Port[] = [];
  nameCount = 0;

  constructor(name: string) {
    this.name = name;
  }
}

/** Where abstract ops go: they run in an eager context, or join a function. */
export class TF_ExecutionContext extends Opaque {
  static readonly kind = "TF_ExecutionContext";
  readonly kind = TF_ExecutionContext.kind;
  /** @internal */
  readonly target: Context | Trace;

  /** @internal */
  constructor(target: Context | Trace) {
    super();
    this.target = target;
  }

  /** @internal */
  override release(): void {
    if (!(this.target instanceof Trace)) deleteContext(this.target);
  }
}

/** A tensor handle, or an output in a function that is being traced. */
export class TF_AbstractTensor extends Opaque {
  static readonly kind = "TF_AbstractTensor";
  readonly kind = TF_AbstractTensor.kind;
  /** @internal */
  readonly value: Tensor | Port;

  /** @internal It takes over a handle. */
  constructor(value: Tensor | Port) {
    super();
    this.value = value;
  }

  /** @internal */
  override release(): void {
    if ("dispose" in this.value) this.value.dispose();
  }
}

/** An op of either kind of context. */
export class TF_AbstractOp extends Opaque {
  static readonly kind = "TF_AbstractOp";
  readonly kind = TF_AbstractOp.kind;
  /** @internal */
  readonly context: TF_ExecutionContext;
  /** @internal While tracing. */
  type: string | undefined;
  /** @internal While tracing, once it has a type and a name. */
  traced: OperationBuilder | undefined;
  /** @internal In an eager context, once it has a type. */
  eager: TFE_Op | undefined;

  /** @internal */
  constructor(context: TF_ExecutionContext) {
    super();
    this.context = context;
  }

  /** @internal */
  override release(): void {
    this.eager?.release();
  }
}

/** The outputs of an op, or the results of a function. It does not own them. */
export class TF_OutputList extends Opaque {
  static readonly kind = "TF_OutputList";
  readonly kind = TF_OutputList.kind;
  /** @internal */
  items: (TF_AbstractTensor | null)[] = [];
  /** @internal How many outputs an op may give. */
  room = -1;
}

/** A function that has been traced. */
export class TF_AbstractFunction extends Opaque {
  static readonly kind = "TF_AbstractFunction";
  readonly kind = TF_AbstractFunction.kind;
  /** @internal */
  readonly definition: FunctionDef;

  /** @internal */
  constructor(definition: FunctionDef) {
    super();
    this.definition = definition;
  }
}
