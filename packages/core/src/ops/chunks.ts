export { defineChunk, importChunk, preload } from "../table/index.ts";
