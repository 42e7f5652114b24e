// Shape inference for one op, outside any graph.
import { inferOutputShapes } from "@eagerflow/core/extend";
import { type PartialShape, UNKNOWN } from "@eagerflow/core/tensor";
import type { TF_DataType } from "../constants.ts";
import {
  type CArray,
  checkArray,
  checkIndex,
  type Int64,
  type Out,
  readArray,
  readInteger,
  readSize,
} from "../convention/arguments.ts";
import { plain, reporting } from "../convention/functions.ts";
import { deleted, live, unexpected } from "../convention/misuse.ts";
import { liveOp, type TFE_Op } from "../objects/op.ts";
import { TF_Tensor } from "../objects/tensor.ts";

/** A shape and a dtype. -1 is an unknown rank or dimension. */
export interface TF_ShapeAndType {
  num_dims: number;
  dims: Int64[] | null;
  dtype: TF_DataType;
}

/** Any object with these fields will do. */
export interface TF_ShapeAndTypeList {
  num_items: number;
  items: TF_ShapeAndType[];
}

const deletedLists = new WeakSet<TF_ShapeAndTypeList>();

function itemsOf(list: TF_ShapeAndTypeList): TF_ShapeAndType[] {
  if (!Array.isArray(list?.items)) throw unexpected("a TF_ShapeAndTypeList", list);
  if (deletedLists.has(list)) throw deleted("TF_ShapeAndTypeList");
  return readArray(list.items, list.num_items, (item) => item);
}

function listOf(items: TF_ShapeAndType[]): TF_ShapeAndTypeList {
  return { num_items: items.length, items };
}

function deleteList(list: TF_ShapeAndTypeList | null): void {
  if (list !== null && itemsOf(list)) deletedLists.add(list);
}

function itemSetter<Args extends unknown[]>(name: string, fieldsOf: (...args: Args) => Partial<TF_ShapeAndType>) {
  return plain(name, (shape_list: TF_ShapeAndTypeList, index: number, ...args: Args): void => {
    const items = itemsOf(shape_list);
    Object.assign(items[checkIndex(index, items.length)], fieldsOf(...args));
  });
}

/** A list of scalars with no dtype. */
export const TF_NewShapeAndTypeList = plain("TF_NewShapeAndTypeList", (num_shapes: number) =>
  listOf(Array.from({ length: readSize(num_shapes) }, () => ({ num_dims: 0, dims: null, dtype: 0 }))),
);

/** Gives one item a shape of known rank. */
export const TF_ShapeAndTypeListSetShape = itemSetter(
  "TF_ShapeAndTypeListSetShape",
  (dims: CArray<Int64>, num_dims: number) => ({
    num_dims,
    dims: readArray(dims, num_dims, readInteger),
  }),
);

/** Makes one item's rank unknown. */
export const TF_ShapeAndTypeListSetUnknownShape = itemSetter("TF_ShapeAndTypeListSetUnknownShape", () => ({
  num_dims: UNKNOWN,
  dims: null,
}));

/** Sets one item's dtype. */
export const TF_ShapeAndTypeListSetDtype = itemSetter("TF_ShapeAndTypeListSetDtype", (dtype: TF_DataType) => ({
  dtype: readInteger(dtype),
}));

/** Ignores null. */
export const TF_DeleteShapeAndTypeList = plain("TF_DeleteShapeAndTypeList", deleteList);

/** Deletes each list. */
export const TF_DeleteShapeAndTypeListArray = plain(
  "TF_DeleteShapeAndTypeListArray",
  (shape_list_array: CArray<TF_ShapeAndTypeList | null>, num_items: number): void => {
    if (shape_list_array !== null) readArray(shape_list_array, num_items, deleteList);
  },
);

/**
 * Runs the op's shape function on `input_shapes`, and on the values in `input_tensors`, where an entry may be null. The
 * op's own inputs play no part. As in libtensorflow, the three other lists are not used, and no output has a dtype.
 */
export const TFE_InferShapes = reporting(
  "TFE_InferShapes",
  undefined,
  (
    op: TFE_Op,
    input_shapes: TF_ShapeAndTypeList,
    input_tensors: CArray<TF_Tensor | null>,
    _input_tensor_as_shapes: TF_ShapeAndTypeList | null,
    _input_resource_shapes_and_types: CArray<TF_ShapeAndTypeList | null>,
    output_shapes: Out<TF_ShapeAndTypeList | null> | null,
    _output_resource_shapes_and_types: Out<TF_ShapeAndTypeList[] | null> | null,
  ): void => {
    const { definition, attrs } = liveOp(op).builder;
    const shapes = itemsOf(input_shapes).map(
      ({ num_dims, dims }): PartialShape => (num_dims < 0 ? null : readArray(dims, num_dims, readInteger)),
    );
    const viewOf = (tensor: TF_Tensor | null) => (tensor === null ? undefined : live(TF_Tensor, tensor).view);
    const values = input_tensors === null ? [] : readArray(input_tensors, shapes.length, viewOf);
    const items = inferOutputShapes(definition, attrs, shapes, values).map((shape) => {
      return { num_dims: shape?.length ?? UNKNOWN, dims: shape && [...shape], dtype: 0 };
    });
    if (output_shapes !== null) checkArray(output_shapes)[0] = listOf(items);
  },
);
