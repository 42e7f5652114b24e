import { create } from "@bufbuild/protobuf";
import { declareOp, parseSpecs, type ShapeFunction } from "@eagerflow/core/extend";
import { OpDefSchema } from "@eagerflow/core/formats";
import type { Attrs } from "@eagerflow/core/table";
import { type PartialShape, UNKNOWN } from "@eagerflow/core/tensor";
import { withStatus } from "../convention/callbacks.ts";
import { Opaque } from "../convention/misuse.ts";
import type { TF_Status } from "./status.ts";

/** A shape, of which the rank or some dimensions may be unknown. */
export class TF_ShapeHandle extends Opaque {
  static readonly kind = "TF_ShapeHandle";
  readonly kind = TF_ShapeHandle.kind;
  /** @internal */
  shape: PartialShape;

  /** @internal */
  constructor(shape: PartialShape = null) {
    super();
    this.shape = shape;
  }
}

/** One dimension of a shape, which may be unknown. */
export class TF_DimensionHandle extends Opaque {
  static readonly kind = "TF_DimensionHandle";
  readonly kind = TF_DimensionHandle.kind;
  /** @internal */
  size = UNKNOWN;
}

/** One call of a shape function. It lasts until that returns. */
export class TF_ShapeInferenceContext extends Opaque {
  static readonly kind = "TF_ShapeInferenceContext";
  readonly kind = TF_ShapeInferenceContext.kind;
  /** @internal */
  readonly inputs: readonly PartialShape[];
  /** @internal */
  readonly outputs: PartialShape[];
  /** @internal */
  readonly attrs: Attrs;

  /** @internal */
  constructor(...[inputs, attrs, outputCount]: Parameters<ShapeFunction>) {
    super();
    this.inputs = inputs;
    this.attrs = attrs;
    this.outputs = new Array(outputCount).fill(null);
  }
}

/** An op's definition, until it is registered. */
export class TF_OpDefinitionBuilder extends Opaque {
  static readonly kind = "TF_OpDefinitionBuilder";
  readonly kind = TF_OpDefinitionBuilder.kind;
  /** @internal */
  readonly opDef = create(OpDefSchema);
  /** @internal */
  readonly specs: Record<"inputs" | "outputs" | "attrs", string[]> = { inputs: [], outputs: [], attrs: [] };
  /** @internal */
  shapeFunction: ((ctx: TF_ShapeInferenceContext, status: TF_Status) => void) | undefined;

  /** @internal */
  constructor(name: string) {
    super();
    this.opDef.name = name;
  }

  /** @internal */
  register(): void {
    const { opDef, shapeFunction } = this;
    const inferShapes: ShapeFunction = (...given) => {
      const context = new TF_ShapeInferenceContext(...given);
      try {
        withStatus((status) => shapeFunction?.(context, status));
        return context.outputs;
      } finally {
        context.isDeleted = true;
      }
    };
    parseSpecs(opDef, this.specs);
    declareOp(opDef, shapeFunction && inferShapes);
  }
}
