import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { FAST_COMPILE_TOGGLE } from "../../scripts/hosts/adapter.ts";
import { launchChromium, SOFTWARE_CANVAS_FLAGS, WEBGPU_FLAGS } from "../../scripts/hosts/chromium.ts";
import { type Server, serve } from "../../scripts/hosts/server.ts";
import { buildLibrary } from "../../scripts/library.ts";
import { devices, hasGpu } from "../support/index.ts";
import { createProject, hasChromium } from "./hosts.ts";

const project = createProject();
const library = join(project, "library");

const DRAWING = `<svg xmlns="http://www.w3.org/2000/svg" width="2" height="1"><path d="M0 0h2v1H0z" fill="#102030"/></svg>`;
const WORKER = `import { play } from "./pixels.js";
  onmessage = async ({ data }) => postMessage(await play(data).catch((error) => error.stack));`;

/** Matches bytes that are each within `tolerance`. */
function bytesNear(values: number[], tolerance = 2): unknown[] {
  return values.map((value) => expect.toSatisfy((found) => Math.abs(found - value) <= tolerance));
}

describe.runIf(hasChromium)("tf.browser in Chromium", () => {
  let browser: Browser;
  let server: Server;
  let otherServer: Server;

  beforeAll(async () => {
    await buildLibrary(library);
    writeFileSync(join(project, "worker.js"), WORKER);
    writeFileSync(join(project, "square.svg"), DRAWING);
    server = await serve({ page: "", folders: { project, library } });
    otherServer = await serve({ page: "", folders: { images: project } });
    browser = await launchChromium([...WEBGPU_FLAGS, ...SOFTWARE_CANVAS_FLAGS, `--${FAST_COMPILE_TOGGLE}`]);
  });

  afterAll(async () => {
    await browser?.close();
    for (const each of [server, otherServer]) each?.[Symbol.dispose]();
  });

  /** Runs a scenario in a new page. Its warnings, which include WebGPU's, fail the test. */
  async function play(device: string, name: string, argument?: string, where = "a page") {
    const tab = await browser.newPage();
    const messages: string[] = [];
    tab.on("console", (message) => message.type() !== "error" && messages.push(message.text()));
    tab.on("pageerror", (error) => messages.push(error.message));
    await tab.goto(server.origin);
    const request = JSON.stringify({ device, name, argument });
    const inPage = `import("/project/pixels.js").then(({ play }) => play(${request}))`;
    const inWorker = `new Promise((resolve) => {
      const worker = new Worker("/project/worker.js", { type: "module" });
      worker.onmessage = ({ data }) => resolve(data);
      worker.postMessage(${request});
    })`;
    const outcome = await tab.evaluate(where === "a page" ? inPage : inWorker).finally(() => tab.close());
    // Chromium remarks on a canvas that has no context, and on pixels from another origin.
    if (name !== "snapshot" && name !== "refusals") expect(messages).toEqual([]);
    return outcome;
  }

  describe.each(devices)("%s", (device) => {
    test.each(["a page", "a worker"])("reads every kind of source in %s", async (where) => {
      const { found, expected } = await play(device, "sources", undefined, where);
      expect(Object.keys(found)).toHaveLength(where === "a page" ? 7 : 6);
      expect(found).toEqual(Object.fromEntries(Object.keys(found).map((name) => [name, expected])));
    });

    test.each(["a page", "a worker"])("draws on new and used canvases in %s", async (where) => {
      const { found, expected, grey, state } = await play(device, "drawing", undefined, where);
      expect(found).toEqual(Array(5).fill(expected));
      expect(grey).toEqual([0, 0, 0, 255, 64, 64, 64, 255, 255, 255, 255, 255]);
      expect(state).toEqual([0.5, 1]);
    });

    test("reads a canvas as it is at the call, and gives it no context", async () => {
      expect(await play(device, "snapshot")).toEqual([[255, 0, 0, 1, 250, 9], [0, 0, 0, 0, 0, 0], [0, 0], true]);
    });

    test("tensors hold sRGB that is not premultiplied", async () => {
      const translucent = [200, 100, 50, 51];
      expect(await play(device, "colours")).toEqual(bytesNear([...translucent, 200, 30, 60, 255, ...translucent]));
    });

    test("waits for a video's first frame, and reads it at its own size", async () => {
      expect(await play(device, "video")).toEqual({
        sourceless: expect.stringMatching(/^INVALID_ARGUMENT.*no source/),
        early: expect.stringMatching(/^FAILED_PRECONDITION.*no picture/),
        unstarted: expect.stringMatching(/^FAILED_PRECONDITION.*video.play/),
        shape: [48, 64, 3],
        colour: bytesNear([200, 30, 60], 4),
      });
    });

    test("reads an image at the size of its element", async () => {
      expect(await play(device, "scaledImage")).toEqual([[20, 30, 3], bytesNear([255, 0, 0]), bytesNear([9, 99, 199])]);
    });

    test("reads a vector image", async () => {
      expect(await play(device, "vectorImage")).toEqual([16, 32, 48, 16, 32, 48]);
    });

    test("draws a pending image when it arrives, unless a later one came first", async () => {
      const { wasPending, found, expected } = await play(device, "pendingImages");
      expect([wasPending, found]).toEqual([true, expected]);
    });

    test("refuses what it cannot read or draw, and works afterwards", async () => {
      const [invalid, early] = ["INVALID_ARGUMENT", "FAILED_PRECONDITION"];
      expect(await play(device, "refusals", otherServer.origin)).toEqual({
        found: ["PERMISSION_DENIED", ...Array(6).fill(invalid), early, invalid, invalid, early, invalid],
        leaked: 0,
        afterwards: [255, 0, 0, 1, 250, 9],
      });
    });
  });

  test.runIf(hasGpu).each(["2d", "webgpu"])(
    "camera frames go through a model to a %s canvas with no read-back",
    async (contextType) => {
      expect(await play("GPU", "cameraFrames", contextType)).toEqual({
        calls: { copyExternalImageToTexture: 3, mapAsync: 0, getImageData: 0, putImageData: 0, createBuffer: 0 },
        size: [1280, 720],
        lastPixel: [55, 60, 30, 255],
        leaked: 0,
      });
    },
  );

  test("the console previews a tensor's dtype and shape", async () => {
    const tab = await browser.newPage();
    await tab.goto(server.origin);
    const inspector = await tab.context().newCDPSession(tab);
    const expression = `import("/library/index.js").then((tf) => tf.ones([2, 3]))`;
    const { result } = await inspector.send("Runtime.evaluate", {
      expression,
      awaitPromise: true,
      generatePreview: true,
    });
    expect(result.preview.properties[0].value).toBe("Tensor float32 [2,3]");
  });
});
