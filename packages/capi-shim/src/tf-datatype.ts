// tensorflow/c/tf_datatype.h
import { DTYPES } from "@eagerflow/core/tensor";
import {
  type TF_DataType,
  TF_FLOAT8_E4M3FN,
  TF_FLOAT8_E5M2,
  TF_INT4,
  TF_QINT8,
  TF_QINT16,
  TF_QINT32,
  TF_QUINT8,
  TF_QUINT16,
  TF_UINT4,
} from "./constants.ts";

/** No op takes the types that are listed here, but a `TF_Tensor` can hold them. */
const SIZES = new Map<TF_DataType, number>([
  ...Object.values(DTYPES).map(({ code, bytes }) => [code, bytes] as const),
  ...[TF_QINT8, TF_QUINT8, TF_FLOAT8_E5M2, TF_FLOAT8_E4M3FN, TF_INT4, TF_UINT4].map((code) => [code, 1] as const),
  [TF_QINT16, 2],
  [TF_QUINT16, 2],
  [TF_QINT32, 4],
]);

/** The bytes of one element; 0 where that is not fixed, as for `TF_STRING`. */
export const TF_DataTypeSize = (dt: TF_DataType): number => SIZES.get(dt) ?? 0;
