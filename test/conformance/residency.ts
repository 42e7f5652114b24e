// Which operands a GPU run moves to the device, and which results must then be computed there.
import { findOp } from "@eagerflow/core/table";
import { type Case, isRecordedTensor, type RecordedTensor, valueCount } from "./cases.ts";

const DTYPES_THAT_THE_GPU_LACKS = ["float64", "complex128", "string"];

/** The ops that may answer from the host, by reason. */
export const HOST_OPS: Record<string, string[]> = {
  "they read or give only shapes": [],
};

const tensorsIn = (value: unknown): RecordedTensor[] => [value].flat(2).filter(isRecordedTensor);
export const fitsGpu = ({ dtype }: RecordedTensor): boolean => !DTYPES_THAT_THE_GPU_LACKS.includes(dtype);

/** False for axes, sizes and offsets, which the shape function reads on the host. */
export function isDataOperand(op: string, name: string): boolean {
  const { constants = [], sizedBy = [] } = findOp(op).entry;
  return !constants.includes(name) && !sizedBy.includes(name);
}

export function mustDispatch({ op, kwargs, outputs }: Case): boolean {
  if (findOp(op).entry.isAlias || Object.values(HOST_OPS).flat().includes(op)) return false;
  const results = tensorsIn(outputs);
  return (
    [...tensorsIn(Object.values(kwargs)), ...results].every(fitsGpu) && results.some((result) => valueCount(result) > 0)
  );
}
