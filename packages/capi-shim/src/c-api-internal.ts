// tensorflow/c/c_api_internal.h
import { dtypeFromCode } from "@eagerflow/core/formats";
import { tensorType } from "@eagerflow/core/runtime";
import type { TF_DataType } from "./constants.ts";
import { type CArray, type Int64, readArray, readInteger, readShape } from "./convention/arguments.ts";
import { reporting } from "./convention/functions.ts";
import { ownPort, type TF_Graph, type TF_Output } from "./objects/graph.ts";

/** Says what a resource or a list holds. Only later nodes see it. */
export const TF_GraphSetOutputHandleShapesAndTypes = reporting(
  "TF_GraphSetOutputHandleShapesAndTypes",
  undefined,
  (
    graph: TF_Graph,
    output: TF_Output,
    num_shapes_and_types: number,
    shapes: CArray<CArray<Int64>>,
    ranks: CArray<number>,
    types: CArray<TF_DataType>,
  ): void => {
    const { oper, index } = ownPort(graph, output);
    const [rankList, codes] = [ranks, types].map((list) => readArray(list, num_shapes_and_types, readInteger));
    const typeAt = (dims: CArray<Int64>, at: number) =>
      tensorType(dtypeFromCode(codes[at]), readShape(dims, rankList[at]));
    oper.setHeldTypes(index, readArray(shapes, num_shapes_and_types, typeAt));
  },
);
