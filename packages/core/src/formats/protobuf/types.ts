// Dtypes and shapes, to and from their protobuf forms.
import { create } from "@bufbuild/protobuf";
import {
  ALL_TYPES,
  DTYPES,
  type DType,
  ensure,
  invalidArgument,
  MAX_RANK,
  type PartialShape,
  StatusError,
  UNKNOWN,
} from "../../tensor/index.ts";
import { DataType, type TensorShapeProto, TensorShapeProtoSchema } from "./generated/tensor_pb.ts";

const REFERENCE_OFFSET = 100;
const DTYPES_BY_CODE = new Map<number, DType>(ALL_TYPES.map((dtype) => [DTYPES[dtype].code, dtype]));

/** Whether `code` is the type of a TF1 reference variable's output. */
export function isReferenceCode(code: number): boolean {
  return code > REFERENCE_OFFSET;
}

/** The dtype with a value of `DataType`. A reference type gives the dtype that it refers to. */
export function dtypeFromCode(code: number): DType {
  const base = isReferenceCode(code) ? code - REFERENCE_OFFSET : code;
  const dtype = DTYPES_BY_CODE.get(base);
  if (dtype !== undefined) return dtype;
  if (!Number.isInteger(base) || base <= DataType.DT_INVALID) throw invalidArgument(`${code} is not a dtype's code`);
  throw new StatusError("UNIMPLEMENTED", `The dtype ${DataType[base] ?? `with code ${code}`} is not supported`);
}

export function dtypeToCode(dtype: DType): DataType {
  return DTYPES[dtype].code;
}

/** An absent message is a scalar's shape, as in TensorFlow. */
export function shapeFromProto(proto: TensorShapeProto | undefined): PartialShape {
  if (proto?.unknownRank) return null;
  const shape = proto?.dim.map(({ size }) => Number(size)) ?? [];
  ensure(shape.length <= MAX_RANK, () => `A shape has ${shape.length} dimensions, but the limit is ${MAX_RANK}`);
  ensure(
    shape.every((size) => Number.isSafeInteger(size) && size >= UNKNOWN),
    () => `[${shape}] is not a shape: each dimension must be from -1 to 2^53`,
  );
  return shape;
}

export function shapeToProto(shape: PartialShape): TensorShapeProto {
  const dim = shape?.map((size) => ({ size: BigInt(size) }));
  return create(TensorShapeProtoSchema, { dim, unknownRank: shape === null });
}
