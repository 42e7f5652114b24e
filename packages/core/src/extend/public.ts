// What `eagerflow/extend` exports.

export { attr } from "../table/index.ts";
