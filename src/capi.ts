/// <reference lib="esnext.disposable" />
// The main entry registers the ops and the backends, and adds the methods that handles have as tensors.
import "./complete.ts";

export * from "@eagerflow/capi-shim";
