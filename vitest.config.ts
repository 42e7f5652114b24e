import { defineConfig, mergeConfig } from "vitest/config";
import viteConfig from "./vite.config.ts";

export default defineConfig(({ mode }) =>
  mergeConfig(viteConfig, {
    test: {
      // The package tests install from the registry, so they run apart: `npm run test:package`.
      include: mode === "package" ? ["test/package/*.test.ts"] : ["test/**/*.test.ts", "!test/package/**"],
      globalSetup: "test/support/global-setup.ts",
      // Stopping a worker thread while Dawn maps a buffer can abort the whole process.
      pool: "forks",
      // The default leaves one core idle, which is half of a small machine.
      maxWorkers: "100%",
      testTimeout: 120_000,
      hookTimeout: 120_000,
    },
  }),
);
