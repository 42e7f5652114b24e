// What callers of the `TensorList*` ops need. It is apart from those ops' own helpers, which load on demand.
import { invoke } from "../ops/emit.ts";
import { type Tensor, tensor } from "../runtime/index.ts";
import { type DType, type PartialShape, UNKNOWN } from "../tensor/index.ts";

export function spellShape(shape: PartialShape, dtype: DType = "int32"): Tensor {
  return tensor(shape ?? UNKNOWN, null, dtype);
}

export function lengthOf(list: Tensor): Tensor {
  return invoke("TensorListLength", { input_handle: list });
}
