export * from "./byte-strings.ts";
export * from "./dtypes.ts";
export * from "./host-data.ts";
export * from "./recent-map.ts";
export * from "./shapes.ts";
export * from "./status-error.ts";
