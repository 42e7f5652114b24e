/// <reference lib="esnext.disposable" />
import "./platform.ts";

export * from "@eagerflow/core";
