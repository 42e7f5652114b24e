// tensorflow/c/tf_shape.h
import { checkIndex } from "./convention/arguments.ts";
import { deleter, plain } from "./convention/functions.ts";
import { live } from "./convention/misuse.ts";
import { TF_Shape } from "./objects/saved-model.ts";

/** A shape of unknown rank. */
export const TF_NewShape = (): TF_Shape => new TF_Shape(null);

/** Deletes a shape from `TF_NewShape` or `TF_TensorSpecShape`. */
export const TF_DeleteShape = deleter("TF_DeleteShape", TF_Shape);

/** The rank, or -1 if it is unknown. */
export const TF_ShapeDims = plain("TF_ShapeDims", (shape: TF_Shape) => live(TF_Shape, shape).shape?.length ?? -1);

/** One dimension, or -1 if it or the rank is unknown. */
export const TF_ShapeDimSize = plain("TF_ShapeDimSize", (shape: TF_Shape, d: number) => {
  const dimensions = live(TF_Shape, shape).shape;
  return dimensions === null ? -1 : dimensions[checkIndex(d, dimensions.length)];
});
