import type { Callable, CallableSignature, ModelCallables } from "@eagerflow/core/formats/editable";
import type { Context } from "@eagerflow/core/runtime";
import type { DType, PartialShape } from "@eagerflow/core/tensor";
import { deleted, live, Opaque, type OpaqueClass } from "../convention/misuse.ts";

/** A shape, which may be known only in part. */
export class TF_Shape extends Opaque {
  static readonly kind = "TF_Shape";
  readonly kind = TF_Shape.kind;
  /** @internal */
  readonly shape: PartialShape;

  /** @internal */
  constructor(shape: PartialShape) {
    super();
    this.shape = shape;
  }
}

/** A loaded model, whose functions run in a context. */
export class TF_SavedModel extends Opaque {
  static readonly kind = "TF_SavedModel";
  readonly kind = TF_SavedModel.kind;
  /** @internal */
  readonly callables: ModelCallables;
  /** @internal */
  readonly context: Context;
  /** @internal What it has lent, so that asking twice gives one object. */
  readonly #parts = new Map<unknown, Map<unknown, unknown>>();

  /** @internal */
  constructor(callables: ModelCallables, context: Context) {
    super();
    this.callables = callables;
    this.context = context;
  }

  /** @internal */
  lend<Lent, Contents>(
    type: new (model: TF_SavedModel, contents: Contents) => Lent,
    key: unknown,
    contents: () => Contents,
  ): Lent {
    const parts = this.#parts.get(type) ?? new Map();
    this.#parts.set(type, parts);
    if (!parts.has(key)) parts.set(key, new type(this, contents()));
    return parts.get(key);
  }

  /** @internal */
  override release(): void {
    this.callables.dispose();
  }
}

/** Something that is borrowed from a model, and goes with it. */
export abstract class ModelPart<Contents> extends Opaque {
  /** @internal */
  readonly model: TF_SavedModel;
  /** @internal */
  readonly contents: Contents;

  /** @internal */
  constructor(model: TF_SavedModel, contents: Contents) {
    super();
    this.model = model;
    this.contents = contents;
  }
}

export function livePart<Part extends ModelPart<unknown>>(type: OpaqueClass<Part>, part: Part): Part {
  if (live(type, part).model.isDeleted) throw deleted(`TF_SavedModel of the ${type.kind}`);
  return part;
}

/** One tensor of a signature. */
export interface Parameter {
  readonly name: string;
  readonly dtype: DType;
  readonly shape: PartialShape;
}

/** One trace of a model's function. */
export class TF_ConcreteFunction extends ModelPart<Callable> {
  static readonly kind = "TF_ConcreteFunction";
  readonly kind = TF_ConcreteFunction.kind;
}

/** What is known of a concrete function. As in TensorFlow, no function reads it. */
export class TF_FunctionMetadata extends ModelPart<Callable> {
  static readonly kind = "TF_FunctionMetadata";
  readonly kind = TF_FunctionMetadata.kind;
}

/** One of a model's signatures. */
export class TF_SignatureDefFunction extends ModelPart<CallableSignature> {
  static readonly kind = "TF_SignatureDefFunction";
  readonly kind = TF_SignatureDefFunction.kind;
}

/** What a signature takes and gives. */
export class TF_SignatureDefFunctionMetadata extends ModelPart<CallableSignature> {
  static readonly kind = "TF_SignatureDefFunctionMetadata";
  readonly kind = TF_SignatureDefFunctionMetadata.kind;
}

/** A signature's inputs or outputs, in the order of their names. */
export class TF_SignatureDefParamList extends ModelPart<readonly Parameter[]> {
  static readonly kind = "TF_SignatureDefParamList";
  readonly kind = TF_SignatureDefParamList.kind;
}

/** One input or output of a signature. */
export class TF_SignatureDefParam extends ModelPart<Parameter> {
  static readonly kind = "TF_SignatureDefParam";
  readonly kind = TF_SignatureDefParam.kind;
}

/** A dtype and a shape. */
export class TF_TensorSpec extends ModelPart<Parameter> {
  static readonly kind = "TF_TensorSpec";
  readonly kind = TF_TensorSpec.kind;
}
