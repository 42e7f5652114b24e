import { defineChunk } from "../../ops/chunks.ts";

export const withCheckpoints = defineChunk("checkpoints", () => import("./index.ts"));
