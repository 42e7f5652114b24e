import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { FAST_COMPILE_TOGGLE } from "../../scripts/hosts/adapter.ts";
import { launchChromium, WEBGPU_FLAGS } from "../../scripts/hosts/chromium.ts";
import { serve } from "../../scripts/hosts/server.ts";
import { buildLibrary } from "../../scripts/library.ts";
import { hasChromium } from "../hosts/hosts.ts";
import { devices } from "../support/index.ts";
import { madeModel, scratchFolders } from "./folders.ts";

const library = scratchFolders()();

describe.runIf(hasChromium)("Chromium", () => {
  beforeAll(async () => void (await buildLibrary(library)));

  test.each(devices)("on the %s, a model is fetched, fine-tuned and saved, and outlives a reload", async (device) => {
    const page = `<script type="module" src="/page/fine-tune.js?device=${device}"></script>`;
    const scripts = fileURLToPath(new URL("page", import.meta.url));
    using server = await serve({ page, folders: { library, page: scripts, model: madeModel("keras-cnn-batch-norm") } });
    const browser = await launchChromium([...WEBGPU_FLAGS, `--${FAST_COMPILE_TOGGLE}`]);
    try {
      const tab = await browser.newPage();
      const shown = async () => JSON.parse(await tab.locator("output").innerText({ timeout: 100_000 }));
      const { loaded, trained, error } = await tab.goto(server.origin).then(shown);
      expect(error).toBeUndefined();
      expect(trained[0][3]).toBeGreaterThan(2 * loaded[0][3]);
      expect(await tab.reload().then(shown)).toEqual({ loaded: trained });
    } finally {
      await browser.close();
    }
  });
});
