import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { root } from "../../scripts/hosts/programs.ts";
import { CROSS_ORIGIN_ISOLATION, serve } from "../../scripts/hosts/server.ts";
import { buildLibrary } from "../../scripts/library.ts";
import { devices } from "../support/index.ts";
import {
  createProject,
  expectTrained,
  hasChromium,
  outcomeOfPage,
  processHosts,
  trainInPage,
  trainInProcess,
} from "./hosts.ts";

const project = createProject();
const library = join(project, "library");

beforeAll(async () => {
  await buildLibrary(library);
  // On Node the library looks for the optional `webgpu` package by itself.
  symlinkSync(join(root, "node_modules"), join(project, "node_modules"), "junction");
});

describe.each(Object.entries(processHosts))("%s", (_, host) => {
  test.each(devices)("trains on the %s as TensorFlow does, and lets the process end", async (device) => {
    expectTrained(await trainInProcess(host, project, "./library/index.js", device), device);
  });
});

describe.runIf(hasChromium)("Chromium", () => {
  test.each(devices)("loads a library's op by URL, runs it on the %s, and cancels a loop", async (device) => {
    const page = `<script type="module" src="/project/extending.js?device=${device}"></script>`;
    using server = await serve({ page, folders: { project, library } });
    const values = device === "GPU" ? [10, 20] : [100, 200];
    expect(await outcomeOfPage(server.origin)).toMatchObject({ ops: ["Marked"], values, stop: "DEADLINE_EXCEEDED" });
  });

  test.each(devices)("trains on the %s in an ordinary page", async (device) => {
    const outcome = await trainInPage(project, library, device);
    expectTrained(outcome, device);
    expect(outcome).toMatchObject({ isIsolated: false, hasWasm: true, workers: 0 });
  });

  test("trains on two threads in a cross-origin isolated page", async () => {
    const outcome = await trainInPage(project, library, "CPU", CROSS_ORIGIN_ISOLATION);
    expectTrained(outcome, "CPU");
    expect(outcome).toMatchObject({ isIsolated: true, workers: 1 });
  });

  test.each(devices)("trains on the %s where the page's policy forbids WebAssembly", async (device) => {
    const outcome = await trainInPage(project, library, device, { "Content-Security-Policy": "script-src 'self'" });
    expectTrained(outcome, device);
    expect(outcome.hasWasm).toBe(false);
  });

  test("trains in an isolated page whose policy allows WebAssembly but forbids workers", async () => {
    const policy = { "Content-Security-Policy": "script-src 'self' 'wasm-unsafe-eval'" };
    const outcome = await trainInPage(project, library, "CPU", { ...CROSS_ORIGIN_ISOLATION, ...policy });
    expectTrained(outcome, "CPU");
    expect(outcome).toMatchObject({ isIsolated: true, hasWasm: true });
  });
});
