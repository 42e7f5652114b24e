/// <reference lib="esnext.disposable" />
// The ways to extend the runtime. They share the main entry's op table and backends, and add nothing to its size.
import "./index.ts";

export * from "../packages/core/src/extend/public.ts";
