import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, type Plugin } from "esbuild";
import { expect, test } from "vitest";
import { findFirefox } from "../../../scripts/hosts/programs.ts";
import { CROSS_ORIGIN_ISOLATION, serve } from "../../../scripts/hosts/server.ts";
import { buildLibrary } from "../../../scripts/library.ts";
import { readCases } from "../../conformance/cases.ts";
import { reportMissing } from "../../support/index.ts";
import { createProject } from "../hosts.ts";
import { reportFromFirefox, reportingPage } from "./launch.ts";

const TIMEOUT = 600_000;
const project = createProject();

const builtLibrary: Plugin = {
  name: "built-library",
  setup(builder) {
    builder.onResolve({ filter: /^eagerflow$/ }, () => ({ path: "/library/index.js", external: true }));
    // Only the reading of case files needs these, and the page does none.
    builder.onResolve({ filter: /^node:/ }, ({ path }) => ({ path, external: true, sideEffects: false }));
  },
};

if (!findFirefox()) reportMissing("Firefox suites", "firefox-esr is not installed");

test.runIf(findFirefox())(
  "the built library passes the core cases on Firefox's CPU",
  { timeout: TIMEOUT },
  async () => {
    const library = join(project, "library");
    await buildLibrary(library);
    const cases = [...readCases({ tier: "core" }).values()].flat();
    writeFileSync(join(project, "cases.json"), JSON.stringify(cases));
    await build({
      entryPoints: [fileURLToPath(new URL("page.ts", import.meta.url))],
      outdir: project,
      bundle: true,
      format: "esm",
      target: "es2022",
      plugins: [builtLibrary],
    });
    const page = reportingPage("/project/page.js");
    using server = await serve({ page, folders: { project, library }, headers: CROSS_ORIGIN_ISOLATION });
    expect(await reportFromFirefox(server.origin, TIMEOUT / 2)).toEqual({
      passed: cases.length,
      failures: [],
      device: expect.stringMatching(/SIMD.*2 threads/),
      pixels: [[[10, 20, 30]]],
    });
  },
);
