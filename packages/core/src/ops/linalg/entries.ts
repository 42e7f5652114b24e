// What the ops of linear algebra have in common.
import type { DType } from "../../tensor/index.ts";
import { defineChunk } from "../chunks.ts";

export const MATRIX_TYPES: readonly DType[] = ["float64", "float32", "float16", "complex64", "complex128"];

export const withIterations = defineChunk("matrix decompositions", () => import("./iterative/index.ts"));
