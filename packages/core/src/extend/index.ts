// The ways to extend the runtime, as the C API needs them. `public.ts` has what users get.
export * from "../ops/serving/rendezvous.ts";
export * from "./cancellation.ts";
