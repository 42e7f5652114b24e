// What `eagerflow/extend` exports.

export { attr } from "../table/index.ts";
export { CancellationManager, cancellable } from "./cancellation.ts";
