// What the `TensorList*` ops share. Their indices and shapes are `sizedBy` inputs, and not `constants`, so that a long
// loop does not fill the cache of signatures.
import { attr } from "../../ops/define.ts";
import { invoke, shapeOf } from "../../ops/emit.ts";
import { indexVector } from "../../ops/movement/index-tensors.ts";
import { type Tensor, tensorType } from "../../runtime/index.ts";
import { type DType, ensure, formatShape, INDEX_TYPES, type PartialShape, UNKNOWN } from "../../tensor/index.ts";
import { lengthOf } from "../list-calls.ts";
import { TensorList } from "../tensor-list.ts";

export const OF_DTYPE = { element_dtype: attr.type() };
export const OF_DTYPE_AND_SHAPE = { ...OF_DTYPE, shape_type: attr.type(INDEX_TYPES) };

/** The shape that an `element_shape` spells out. The scalar -1 is an unknown rank. */
export function elementShape({ shape, values }: { shape: PartialShape; values?: readonly number[] }): PartialShape {
  if (values === undefined || shape === null) return null;
  const isValid = shape.length === 0 ? values[0] === UNKNOWN : shape.length === 1;
  ensure(isValid, () => `element_shape is ${values}, but must be a vector, or -1 for any rank`);
  return shape.length === 0 ? null : values;
}

export function shapeIn({ shape, knownValues: values }: Tensor): PartialShape {
  return elementShape({ shape, values });
}

export function numberIn({ shape, knownValues: values }: Tensor): number {
  ensure(values?.length === 1, () => `an index or a size must be a scalar, but has shape ${formatShape(shape)}`);
  return values[0];
}

export function newList(dtype: DType, shape: Tensor, length = 0, maxLength?: number): TensorList {
  return new TensorList(tensorType(dtype, shapeIn(shape)), length, maxLength);
}

// The vocabulary of their gradients.

export function resizedLike(list: Tensor, model: Tensor): Tensor {
  return invoke("TensorListResize", { input_handle: list, size: lengthOf(model) });
}

export function elementShapeOf(list: Tensor): Tensor {
  return invoke("TensorListElementShape", { input_handle: list, shape_type: "int32" });
}

/** The shape of one row of `stacked`. */
export function rowShapeOf(stacked: Tensor): Tensor {
  const known = stacked.partialShape?.slice(1);
  if (known !== undefined && !known.includes(UNKNOWN)) return indexVector(known);
  return invoke("Slice", { input: shapeOf(stacked), begin: [1], size: [-1] });
}
