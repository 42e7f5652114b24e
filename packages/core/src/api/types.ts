// TensorFlow.js's names for types. Ranks are checked when an op runs, so those for each rank are plain aliases.
import type { Tensor } from "../runtime/index.ts";
import type { DType, TypedArray } from "../tensor/index.ts";

/** A tensor of rank 0. */
export type Scalar = Tensor;
/** A tensor of rank 1. */
export type Tensor1D = Tensor;
/** A tensor of rank 2. */
export type Tensor2D = Tensor;
/** A tensor of rank 3. */
export type Tensor3D = Tensor;
/** A tensor of rank 4. */
export type Tensor4D = Tensor;
/** A tensor of rank 5. */
export type Tensor5D = Tensor;
/** A tensor of rank 6. */
export type Tensor6D = Tensor;
/** TensorFlow.js's name for `DType`. */
export type DataType = DType;
/** A dtype of numbers or booleans. */
export type NumericDataType = Exclude<DType, "string" | "resource">;
/** A tensor's values, flat. */
export type DataValues = TypedArray | string[];
/** Tensors by name. */
export type NamedTensorMap = Record<string, Tensor>;
/** Arrays within arrays, to any depth. */
export type RecursiveArray<Item> = readonly (Item | RecursiveArray<Item>)[];
/** Tensors in any structure of arrays and objects. */
export type TensorContainer =
  Tensor | TensorContainer[] | { [key: string]: TensorContainer } | TypedArray | string | number | boolean | undefined;
export type { TypedArray };

/** The ranks that `Tensor`'s type parameter accepts, and does not check. */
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
