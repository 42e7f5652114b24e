// TensorFlow.js's names for types. Ranks are checked when an op runs, so those for each rank are plain aliases.
import type { Tensor } from "../runtime/index.ts";
import type { DType, TypedArray } from "../tensor/index.ts";

export type Scalar = Tensor;
export type Tensor1D = Tensor;
export type Tensor2D = Tensor;
export type Tensor3D = Tensor;
export type Tensor4D = Tensor;
export type Tensor5D = Tensor;
export type Tensor6D = Tensor;
export type DataType = DType;
export type NumericDataType = Exclude<DType, "string" | "resource">;
export type DataValues = TypedArray | string[];
export type NamedTensorMap = Record<string, Tensor>;
export type RecursiveArray<Item> = readonly (Item | RecursiveArray<Item>)[];
/** Tensors in any structure of arrays and objects. */
export type TensorContainer =
  Tensor | TensorContainer[] | { [key: string]: TensorContainer } | TypedArray | string | number | boolean | undefined;
export type { TypedArray };

export enum Rank {
  R0 = "R0",
  R1 = "R1",
  R2 = "R2",
  R3 = "R3",
  R4 = "R4",
  R5 = "R5",
  R6 = "R6",
}

/** How a loss is reduced over its elements. */
export enum Reduction {
  NONE,
  /** The weighted sum, divided by the sum of the weights. */
  MEAN,
  SUM,
  /** The weighted sum, divided by the number of weights that are not zero. */
  SUM_BY_NONZERO_WEIGHTS,
}
