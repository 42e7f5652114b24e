// What a worker runs: the whole library, and the service for the thread that started it.
import "../complete.ts";

export { serve } from "../../packages/core/src/workers/server.ts";
