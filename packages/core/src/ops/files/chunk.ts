import { defineChunk } from "../../table/index.ts";

export const withFiles = defineChunk("files", () => import("../../io/index.ts"));
