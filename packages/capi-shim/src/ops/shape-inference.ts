import { dtypeToCode } from "@eagerflow/core/formats";
import {
  ensure,
  formatShape,
  isDType,
  MAX_RANK,
  type PartialShape,
  StatusError,
  UNKNOWN,
  withRank,
  withRankAtLeast,
} from "@eagerflow/core/tensor";
import type { TF_DataType } from "../constants.ts";
import { checkArray, type Int64, type Out, readInteger, readSize, readString } from "../convention/arguments.ts";
import { deleter, plain, reporting } from "../convention/functions.ts";
import { live } from "../convention/misuse.ts";
import { TF_DimensionHandle, TF_ShapeHandle, TF_ShapeInferenceContext } from "../objects/op-definition.ts";

type Context = TF_ShapeInferenceContext;

const liveContext = (ctx: Context) => live(TF_ShapeInferenceContext, ctx);

function shapeOf(ctx: Context, handle: TF_ShapeHandle): PartialShape {
  liveContext(ctx);
  return live(TF_ShapeHandle, handle).shape;
}

function checkedIndex(index: number, { length }: readonly unknown[], side: string): number {
  ensure(
    readInteger(index) >= 0 && index < length,
    () => `The op has ${length} ${side}, so none has the index ${index}`,
  );
  return index;
}

/** A handle to an unknown shape, for other functions to set. */
export const TF_NewShapeHandle = (): TF_ShapeHandle => new TF_ShapeHandle();

/** An output that was set from the handle keeps its shape. */
export const TF_DeleteShapeHandle = deleter("TF_DeleteShapeHandle", TF_ShapeHandle);

/** A handle to an unknown dimension, for `TF_ShapeInferenceContextDim` to set. */
export const TF_NewDimensionHandle = (): TF_DimensionHandle => new TF_DimensionHandle();

/** Ignores null. */
export const TF_DeleteDimensionHandle = deleter("TF_DeleteDimensionHandle", TF_DimensionHandle);

/** The size, or -1 if it is unknown. */
export const TF_DimensionHandleValue = plain(
  "TF_DimensionHandleValue",
  (dim_handle: TF_DimensionHandle) => live(TF_DimensionHandle, dim_handle).size,
);

/** 1 if the size is known. */
export const TF_DimensionHandleValueKnown = plain("TF_DimensionHandleValueKnown", (dim_handle: TF_DimensionHandle) =>
  Number(live(TF_DimensionHandle, dim_handle).size !== UNKNOWN),
);

/** Counts each tensor of a list. */
export const TF_ShapeInferenceContextNumInputs = plain(
  "TF_ShapeInferenceContextNumInputs",
  (ctx: Context) => liveContext(ctx).inputs.length,
);

/** Sets `handle` to the shape of input `i`. */
export const TF_ShapeInferenceContextGetInput = reporting(
  "TF_ShapeInferenceContextGetInput",
  undefined,
  (ctx: Context, i: number, handle: TF_ShapeHandle): void => {
    const { inputs } = liveContext(ctx);
    live(TF_ShapeHandle, handle).shape = inputs[checkedIndex(i, inputs, "inputs")];
  },
);

/** Gives output `i` the shape in `handle`. */
export const TF_ShapeInferenceContextSetOutput = reporting(
  "TF_ShapeInferenceContextSetOutput",
  undefined,
  (ctx: Context, i: number, handle: TF_ShapeHandle): void => {
    const { outputs } = liveContext(ctx);
    outputs[checkedIndex(i, outputs, "outputs")] = shapeOf(ctx, handle);
  },
);

/** Makes every output's shape unknown. It can itself be an op's shape function. */
export const TF_ShapeInferenceContextSetUnknownShape = reporting(
  "TF_ShapeInferenceContextSetUnknownShape",
  undefined,
  (ctx: Context): void => void liveContext(ctx).outputs.fill(null),
);

/** A new handle to the shape `[]`. */
export const TF_ShapeInferenceContextScalar = plain(
  "TF_ShapeInferenceContextScalar",
  (ctx: Context): TF_ShapeHandle => liveContext(ctx) && new TF_ShapeHandle([]),
);

/** A new handle to the shape `[size]`. -1 is an unknown size. */
export const TF_ShapeInferenceContextVectorFromSize = plain(
  "TF_ShapeInferenceContextVectorFromSize",
  (ctx: Context, size: Int64): TF_ShapeHandle =>
    liveContext(ctx) && new TF_ShapeHandle([readInteger(size) === UNKNOWN ? UNKNOWN : readSize(size)]),
);

/** Reads an attr of kind type. */
export const TF_ShapeInferenceContext_GetAttrType = reporting(
  "TF_ShapeInferenceContext_GetAttrType",
  undefined,
  (ctx: Context, attr_name: string, val: Out<TF_DataType>): void => {
    const { attrs } = liveContext(ctx);
    if (!Object.hasOwn(attrs, readString(attr_name)))
      throw new StatusError("NOT_FOUND", `There is no attr ${attr_name}`);
    const value = attrs[attr_name];
    ensure(isDType(value), () => `The attr ${attr_name} is not a type`);
    checkArray(val)[0] = dtypeToCode(value);
  },
);

/** The rank, or -1 if it is unknown. */
export const TF_ShapeInferenceContextRank = plain(
  "TF_ShapeInferenceContextRank",
  (ctx: Context, handle: TF_ShapeHandle): number => shapeOf(ctx, handle)?.length ?? UNKNOWN,
);

/** 1 if the rank is known. */
export const TF_ShapeInferenceContextRankKnown = plain(
  "TF_ShapeInferenceContextRankKnown",
  (ctx: Context, handle: TF_ShapeHandle) => Number(shapeOf(ctx, handle) !== null),
);

function rankCheck(name: string, check: (shape: PartialShape, rank: number, name: string) => PartialShape) {
  return reporting(
    name,
    undefined,
    (ctx: Context, handle: TF_ShapeHandle, rank: Int64, result: TF_ShapeHandle): void => {
      const shape = shapeOf(ctx, handle);
      live(TF_ShapeHandle, result).shape = null;
      ensure(readInteger(rank) >= 0 && rank <= MAX_RANK, () => `A rank must be from 0 to ${MAX_RANK}, not ${rank}`);
      result.shape = check(shape, Number(rank), "a tensor");
    },
  );
}

/** Checks the rank, and sets `result` to the shape; one of unknown rank gets `rank` unknown dimensions. */
export const TF_ShapeInferenceContextWithRank = rankCheck("TF_ShapeInferenceContextWithRank", withRank);

/** Checks the rank if it is known, and sets `result` to the shape. */
export const TF_ShapeInferenceContextWithRankAtLeast = rankCheck(
  "TF_ShapeInferenceContextWithRankAtLeast",
  withRankAtLeast,
);

/** Checks the rank if it is known, and sets `result` to the shape. */
export const TF_ShapeInferenceContextWithRankAtMost = rankCheck(
  "TF_ShapeInferenceContextWithRankAtMost",
  (shape, rank, name) => {
    ensure(
      (shape?.length ?? 0) <= rank,
      () => `${name} has shape ${formatShape(shape)}, but must have rank ${rank} or less`,
    );
    return shape;
  },
);

/** Sets `result` to dimension `i`, which counts from the end if it is negative. Out of range, it is unknown. */
export const TF_ShapeInferenceContextDim = plain(
  "TF_ShapeInferenceContextDim",
  (ctx: Context, shape_handle: TF_ShapeHandle, i: Int64, result: TF_DimensionHandle): void => {
    live(TF_DimensionHandle, result).size = shapeOf(ctx, shape_handle)?.at(readInteger(i)) ?? UNKNOWN;
  },
);

/** Sets `result` to the dimensions from `start` up to `end`. Negative bounds count from the end. */
export const TF_ShapeInferenceContextSubshape = reporting(
  "TF_ShapeInferenceContextSubshape",
  undefined,
  (ctx: Context, shape_handle: TF_ShapeHandle, start: Int64, end: Int64, result: TF_ShapeHandle): void => {
    const shape = shapeOf(ctx, shape_handle);
    live(TF_ShapeHandle, result).shape = null;
    if (shape === null) return;
    const [from, to] = [start, end]
      .map(readInteger)
      .map((bound) => (bound < 0 ? bound + shape.length : Math.min(bound, shape.length)));
    ensure(from >= 0 && from <= to, () => `Shape ${formatShape(shape)} has no dimensions from ${start} to ${end}`);
    result.shape = shape.slice(from, to);
  },
);

/** Sets `result` to the dimensions of `first` and then those of `second`. */
export const TF_ShapeInferenceContextConcatenateShapes = reporting(
  "TF_ShapeInferenceContextConcatenateShapes",
  undefined,
  (ctx: Context, first: TF_ShapeHandle, second: TF_ShapeHandle, result: TF_ShapeHandle): void => {
    const [head, tail] = [shapeOf(ctx, first), shapeOf(ctx, second)];
    live(TF_ShapeHandle, result).shape = head && tail && [...head, ...tail];
  },
);
