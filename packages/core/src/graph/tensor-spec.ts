import { type Tensor, type TensorType, tensorType } from "../runtime/index.ts";
import { areCompatible, type DType, ensure, formatShape, isDType, type PartialShape } from "../tensor/index.ts";

/** The dtype and shape of an input. In `shape`, -1 is any size, and `null` any rank. */
export interface TensorSpec {
  readonly shape: PartialShape;
  /** By default `float32`. */
  readonly dtype?: DType;
}

export function typeOfSpec(spec: TensorSpec): TensorType {
  const { shape, dtype = "float32" } = spec ?? {};
  ensure(
    isDType(dtype) && (shape === null || (Array.isArray(shape) && shape.every(Number.isInteger))),
    () => "A tensor's spec must be { shape, dtype }, with -1 in the shape for any size",
  );
  return tensorType(dtype, shape);
}

/** Throws unless `tensor`, called `name`, has the dtype of `type` and a shape that may be its shape. */
export function checkFits(tensor: Tensor, { dtype, shape }: Pick<TensorType, "dtype" | "shape">, name: string): void {
  ensure(tensor.dtype === dtype && areCompatible(tensor.partialShape, shape), () => {
    return `${name} is ${tensor.dtype} ${formatShape(tensor.partialShape)}, but must be ${dtype} ${formatShape(shape)}`;
  });
}
