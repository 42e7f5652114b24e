import { join } from "node:path";
import { fileURLToPath } from "node:url";
import * as tf from "eagerflow";
import { beforeAll, describe, expect, test } from "vitest";
import { CROSS_ORIGIN_ISOLATION, serve } from "../../scripts/hosts/server.ts";
import { buildLibrary } from "../../scripts/library.ts";
import { hasChromium, outcomeOfPage } from "../hosts/hosts.ts";
import { madeModel, scratchFolders } from "../models/folders.ts";
import { devices, near } from "../support/index.ts";

const library = join(scratchFolders()(), "library");
const folders = { library, model: madeModel("keras-mlp"), test: fileURLToPath(new URL(".", import.meta.url)) };

async function predictHere(): Promise<number[]> {
  const { serving_default } = (await tf.loadSavedModel(folders.model)).signatures;
  const inputs = Object.entries(serving_default.inputs).map(([name, { shape }]) => [name, tf.ones(shape.with(0, 1))]);
  return Array.from(await Object.values(serving_default(Object.fromEntries(inputs)))[0].data());
}

describe.runIf(hasChromium)("under script-src 'self'", () => {
  beforeAll(async () => void (await buildLibrary(library)));

  const cases = devices.flatMap((device) => [false, true].map((isIsolated) => ({ device, isIsolated })));
  test.each(cases)("a page works on the $device, isolated: $isIsolated", async ({ device, isIsolated }) => {
    const headers = { "Content-Security-Policy": "script-src 'self'", ...(isIsolated && CROSS_ORIGIN_ISOLATION) };
    const page = `<script type="module" src="/test/strict-page.js?device=${device}"></script>`;
    using server = await serve({ page, folders, headers });
    const outcome = await outcomeOfPage(server.origin);
    expect(outcome).toMatchObject({
      isIsolated,
      losses: [9, 2.25, 0.5625],
      restored: [[-0.3125], [0.6875]],
      prediction: near(await predictHere()),
      text: "STRICT",
      half: [2.25],
      worker: expect.stringMatching(/^UNAVAILABLE .*worker-src blob:/),
    });
    if (device === "CPU") expect(outcome.description).toMatch(/interpreter/i);
  });
});
