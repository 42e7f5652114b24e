// What the ops of linear algebra have in common.

import { defineChunk } from "../../table/index.ts";
import type { DType } from "../../tensor/index.ts";

export const MATRIX_TYPES: readonly DType[] = ["float64", "float32", "float16", "complex64", "complex128"];

export const withIterations = defineChunk("matrix decompositions", () => import("./iterative/index.ts"));
