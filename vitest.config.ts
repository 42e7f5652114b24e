import { defineConfig, mergeConfig } from "vitest/config";
import viteConfig from "./vite.config.ts";

export default mergeConfig(
  viteConfig,
  defineConfig({
    test: {
      include: ["test/**/*.test.ts"],
      globalSetup: "test/support/global-setup.ts",
      // Stopping a worker thread while Dawn maps a buffer can abort the whole process.
      pool: "forks",
      testTimeout: 120_000,
      hookTimeout: 120_000,
    },
  }),
);
