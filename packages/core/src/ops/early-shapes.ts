// An on-demand op with one of these shape functions keeps it while the rest of its code has yet to load.
export { resizedShape } from "./image/shapes.ts";
export { broadcastShape } from "./pointwise.ts";
