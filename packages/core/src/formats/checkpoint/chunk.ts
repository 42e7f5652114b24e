import { defineChunk } from "../../table/index.ts";

export const withCheckpoints = defineChunk("checkpoints", () => import("./index.ts"));
