import type { AttrKind } from "@eagerflow/core/table";
import {
  TF_ATTR_BOOL,
  TF_ATTR_FLOAT,
  TF_ATTR_FUNC,
  TF_ATTR_INT,
  TF_ATTR_SHAPE,
  TF_ATTR_STRING,
  TF_ATTR_TENSOR,
  TF_ATTR_TYPE,
  type TF_AttrType,
} from "../constants.ts";

export const ATTR_TYPES: Record<AttrKind, TF_AttrType> = {
  string: TF_ATTR_STRING,
  int: TF_ATTR_INT,
  float: TF_ATTR_FLOAT,
  bool: TF_ATTR_BOOL,
  type: TF_ATTR_TYPE,
  shape: TF_ATTR_SHAPE,
  tensor: TF_ATTR_TENSOR,
  func: TF_ATTR_FUNC,
};
