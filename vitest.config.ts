import { defineConfig, mergeConfig } from "vitest/config";
import { workerSource } from "./scripts/worker-source.ts";
import viteConfig from "./vite.config.ts";

/** These need Firefox, the registry or real TensorFlow, so they run apart: `npm run test:MODE`. */
const SEPARATE_SUITES: Record<string, string> = {
  firefox: "test/hosts/firefox/*.test.ts",
  package: "test/package/*.test.ts",
  tensorflow: "test/**/tensorflow/*.test.ts",
};
const exclusions = Object.values(SEPARATE_SUITES).map((pattern) => `!${pattern}`);

export default defineConfig(({ mode }) =>
  mergeConfig(viteConfig, {
    plugins: [workerSource()],
    test: {
      include: mode in SEPARATE_SUITES ? [SEPARATE_SUITES[mode]] : ["test/**/*.test.ts", ...exclusions],
      globalSetup: "test/support/global-setup.ts",
      setupFiles: "test/support/finalizers.ts",
      // Stopping a worker thread while Dawn maps a buffer can abort the whole process.
      pool: "forks",
      // The default leaves one core idle, which is half of a small machine.
      maxWorkers: "100%",
      // `npm pack` rebuilds dist/, so two packs must not overlap.
      fileParallelism: mode !== "package",
      testTimeout: 120_000,
      hookTimeout: 120_000,
    },
  }),
);
