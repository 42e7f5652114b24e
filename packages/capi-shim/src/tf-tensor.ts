// tensorflow/c/tf_tensor.h
import { ensure, formatShape, type Shape, sizeOf } from "@eagerflow/core/tensor";
import type { TF_DataType } from "./constants.ts";
import {
  type Bytes,
  type CArray,
  checkIndex,
  checkLength,
  type Int64,
  readFunction,
  readInteger,
  readSize,
} from "./convention/arguments.ts";
import { deleter, plain, reporting } from "./convention/functions.ts";
import { live } from "./convention/misuse.ts";
import type { TF_TString } from "./objects/string.ts";
import {
  Allocation,
  allocate,
  bytesNeeded,
  type Deallocator,
  readDimensions,
  readMemory,
  type TensorMemory,
  TF_Tensor,
} from "./objects/tensor.ts";
import { TF_DataTypeSize } from "./tf-datatype.ts";

/** As in C, too little memory gives null, and is deallocated. */
function tensorOver(dtype: TF_DataType, shape: Shape, allocation: Allocation): TF_Tensor | null {
  if (allocation.byteLength >= bytesNeeded(readInteger(dtype), shape)) return new TF_Tensor(dtype, shape, allocation);
  allocation.deallocate?.();
  return null;
}

function getter<Result>(name: string, get: (tensor: TF_Tensor) => Result): (tensor: TF_Tensor) => Result {
  return plain(name, (tensor) => get(live(TF_Tensor, tensor)));
}

/**
 * A tensor over the caller's memory, or null if `len` is too small. `deallocator` is called once, when no tensor uses
 * the memory. For `TF_STRING`, `data` is an array of `TF_TString`, each of which counts for 24 bytes.
 */
export const TF_NewTensor = plain(
  "TF_NewTensor",
  <Data extends Bytes | TF_TString[] | null, Argument>(
    dtype: TF_DataType,
    dims: CArray<Int64>,
    num_dims: number,
    data: Data,
    len: number,
    deallocator: Deallocator<Data, Argument> | null,
    deallocator_arg: Argument,
  ) => {
    if (deallocator !== null) readFunction(deallocator);
    const allocation = new Allocation(readMemory(dtype, data, len), () => deallocator?.(data, len, deallocator_arg));
    return tensorOver(dtype, readDimensions(dims, num_dims), allocation);
  },
);

/** A tensor of `len` zero bytes, or null if that is too small for the shape or too large for the host. */
export const TF_AllocateTensor = plain(
  "TF_AllocateTensor",
  (dtype: TF_DataType, dims: CArray<Int64>, num_dims: number, len: number) => {
    try {
      return tensorOver(dtype, readDimensions(dims, num_dims), allocate(dtype, readSize(len)));
    } catch (error) {
      if (error instanceof RangeError) return null;
      throw error;
    }
  },
);

/** Handles that were made from the tensor have their own copies, and are unaffected. */
export const TF_DeleteTensor = deleter("TF_DeleteTensor", TF_Tensor);

/** The tensor itself if its memory is the library's and no other tensor shares it; otherwise null. */
export const TF_TensorMaybeMove = getter("TF_TensorMaybeMove", (tensor) =>
  tensor.allocation.owners === 1 && tensor.allocation.deallocate === undefined ? tensor : null,
);

/** The tensor's dtype. */
export const TF_TensorType = getter("TF_TensorType", ({ type }): TF_DataType => type);

/** The tensor's rank. */
export const TF_NumDims = getter("TF_NumDims", ({ shape }) => shape.length);

/** How many elements the tensor has. */
export const TF_TensorElementCount = getter("TF_TensorElementCount", ({ shape }) => sizeOf(shape));

/** The size of the memory, which may be more than the elements need. */
export const TF_TensorByteSize = getter("TF_TensorByteSize", ({ allocation }) => allocation.byteLength);

/** Always 1: memory at any offset will do. */
export const TF_TensorIsAligned = getter("TF_TensorIsAligned", (): number => 1);

/** The alignment that C asks for. Nothing here depends on it. */
export const TF_TensorDefaultAlignment = (): number => 64;

/** The tensor's own memory, to read or write. For `TF_STRING` it is a `TF_TString[]`. */
export const TF_TensorData = plain(
  "TF_TensorData",
  <Memory extends TensorMemory = Uint8Array>(tensor: TF_Tensor) => live(TF_Tensor, tensor).allocation.memory as Memory,
);

/** The size of one dimension. */
export const TF_Dim = plain("TF_Dim", (tensor: TF_Tensor, dim_index: number) => {
  const { shape } = live(TF_Tensor, tensor);
  return shape[checkIndex(dim_index, shape.length)];
});

/** Gives the same memory another shape, which must fit in it. */
export const TF_SetShape = plain("TF_SetShape", (tensor: TF_Tensor, dims: CArray<Int64>, num_dims: number): void => {
  const { type, allocation } = live(TF_Tensor, tensor);
  const shape = readDimensions(dims, num_dims);
  checkLength(bytesNeeded(type, shape), allocation.byteLength, "bytes");
  tensor.shape = shape;
});

/** Makes `to` share the memory of `from`, as another type and shape of the same size. */
export const TF_TensorBitcastFrom = reporting(
  "TF_TensorBitcastFrom",
  undefined,
  (from: TF_Tensor, type: TF_DataType, to: TF_Tensor, new_dims: CArray<Int64>, num_new_dims: number): void => {
    live(TF_Tensor, to);
    const shape = readDimensions(new_dims, num_new_dims);
    for (const each of [live(TF_Tensor, from).type, type]) {
      ensure(TF_DataTypeSize(each) > 0, () => `Data type ${each} has no fixed size, so it cannot be bitcast`);
    }
    const [given, needed] = [bytesNeeded(from.type, from.shape), bytesNeeded(type, shape)];
    ensure(given === needed, () => `Shape ${formatShape(shape)} needs ${needed} bytes, but the tensor has ${given}`);
    to.become(new TF_Tensor(type, shape, from.allocation));
  },
);
