// Uses the demo in Chromium as a visitor would. With SCREENSHOTS set to a folder, it leaves pictures there.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import * as tf from "eagerflow";
import type { Browser } from "playwright-core";
import type { PreviewServer } from "vite";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { buildSite, serveSite } from "../../demo/site.ts";
import { FAST_COMPILE_TOGGLE } from "../../scripts/hosts/adapter.ts";
import { launchChromium, WEBGPU_FLAGS } from "../../scripts/hosts/chromium.ts";
import { hasChromium } from "../hosts/hosts.ts";
import { madeModel, scratchFolders } from "../models/folders.ts";
import { DRAWINGS } from "./drawings.ts";

const PATIENCE = 100_000;
const scratch = scratchFolders();
let browser: Browser;
let server: PreviewServer;

async function visit(query = "", options = {}, prepare = async (_) => {}) {
  const context = await browser.newContext({ viewport: { width: 1200, height: 900 }, ...options });
  const page = await context.newPage();
  const uncaught = [];
  page.on("pageerror", (error) => uncaught.push(error));
  page.setDefaultTimeout(PATIENCE);
  onTestFinished(async () => {
    await context.close();
    expect(uncaught).toEqual([]);
  });
  await prepare(context);
  await page.goto(server.resolvedUrls.local[0] + query);
  await page.locator("#device-reason:not(:empty)").filter({ hasText: /\w/ }).waitFor();
  return page;
}

const shows = (page, selector, text) =>
  expect.poll(() => page.locator(selector).first().innerText(), { timeout: PATIENCE }).toMatch(text);
const press = (page, name) => page.getByRole("button", { name, exact: true }).first().click();

async function photograph(page, name) {
  const folder = process.env.SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`), fullPage: true });
}

async function draw(page, path) {
  await press(page, "Clear");
  await shows(page, "#verdict", "Nothing drawn");
  const { x, y, width } = await page.locator("#pad").boundingBox();
  const strokes = await page.evaluate((whole) => {
    return whole.split(/(?=M)/).map((part) => {
      const line = document.createElementNS("http://www.w3.org/2000/svg", "path");
      line.setAttribute("d", part);
      return Array.from({ length: 21 }, (_, i) => {
        const point = line.getPointAtLength((line.getTotalLength() * i) / 20);
        return [point.x, point.y];
      });
    });
  }, path);
  for (const stroke of strokes) {
    for (const [i, [across, down]] of stroke.entries()) {
      await page.mouse.move(x + (across * width) / 100, y + (down * width) / 100);
      if (i === 0) await page.mouse.down();
    }
    await page.mouse.up();
  }
}

async function verdict(page) {
  await page.locator("#verdict:not([aria-busy=true])").waitFor();
  return Number(await page.locator("#digit").innerText());
}

describe.runIf(hasChromium)("the demo", () => {
  beforeAll(async () => {
    const site = scratch();
    await buildSite(site);
    server = await serveSite(site, 0);
    browser = await launchChromium([...WEBGPU_FLAGS, `--${FAST_COMPILE_TOGGLE}`]);
  });
  afterAll(() => Promise.all([browser?.close(), server?.close()]));

  test("trains, and reads what is drawn by mouse and by keyboard", { timeout: 3 * PATIENCE }, async () => {
    const page = await visit("?device=CPU");
    await shows(page, ".device", /Running on the CPU.*You chose the CPU/s);
    await photograph(page, "start");
    await draw(page, DRAWINGS[0][1]);
    await shows(page, "#verdict", "Train the network first");
    await page.locator("#train").press("Enter");
    await shows(page, "#training-status", "Done");
    expect(Number.parseFloat(await page.locator("#accuracy").innerText())).toBeGreaterThan(96);
    expect((await page.locator("#loss-chart [aria-label=line] path").last().getAttribute("d")).length).toBeGreaterThan(
      999,
    );

    const misread = [];
    for (const [digit, path] of DRAWINGS) {
      await draw(page, path);
      if ((await verdict(page)) !== digit) misread.push([digit, path, await verdict(page)]);
    }
    // The distortions are random, so each run trains another model.
    expect(misread.length, JSON.stringify(misread)).toBeLessThanOrEqual(2);
    await photograph(page, "trained");

    await page.locator("#clear").press("Tab");
    const keys = "Escape,ArrowLeft,Space,ArrowDown*6,ArrowRight*3,ArrowUp*6,ArrowLeft*3,Space";
    for (const [key, times = 1] of keys.split(",").map((each) => each.split("*"))) {
      for (let i = 0; i < Number(times); i++) await page.keyboard.press(key);
    }
    expect(await verdict(page)).toBe(0);
  });

  test("trains on the GPU until it is stopped, and measures there", { timeout: 3 * PATIENCE }, async () => {
    const page = await visit("?device=GPU");
    await shows(page, ".device", /Running on the GPU.*You chose the GPU/s);
    await press(page, "Train");
    await shows(page, "#step", /\d/);
    await press(page, "Stop");
    await shows(page, "#training-status", /^(Stopped|Done)\. It reads/);
    await page.locator("#size").selectOption("tiny");
    await press(page, "Run the benchmark");
    await shows(page, "#times tbody tr", /^round-trip\t.*\t[\d.]+\t[\d.]+$/);
  });

  test("trains again after its GPU is lost", { timeout: 3 * PATIENCE }, async () => {
    const page = await visit("?device=GPU");
    await press(page, "Train");
    await shows(page, "#step", /\d/);
    // As text, since Vitest rewrites the imports of a function.
    await page.workers()[0].evaluate('import("./library/index.js").then((tf) => tf.gpuDevice().destroy())');
    await shows(page, "#training-status.error", /lost/);
    await press(page, "Train again");
    await press(page, "Stop");
    await shows(page, "#training-status", /^(Stopped|Done)\. It reads/);
  });

  test("draws only with the main button, and takes a held key as one press", async () => {
    const page = await visit("?device=CPU");
    await page.locator("#pad").click({ button: "middle" });
    expect(await page.locator("#pad.blank").count()).toBe(1);
    await page.locator("#pad").focus();
    await page.keyboard.down("Space");
    await page.keyboard.down("Space");
    expect(await page.locator("#pad.pen-down").count()).toBe(1);
  });

  test("says why it chose its device", async () => {
    await shows(await visit(), ".device", /CPU.*(emulated in software|no adapter)|GPU.*offers a hardware GPU/s);
  });

  test("says so when its code does not arrive", async () => {
    const page = await visit("", {}, (context) => context.route("**/worker.js", (route) => route.abort()));
    await shows(page, "#device-reason", "could not be loaded");
  });

  test("runs a picked folder, and explains wrong input", async () => {
    const page = await visit("?device=CPU");
    await page.locator("#folder").setInputFiles(madeModel("multi-signature"));
    const form = page.getByRole("form", { name: "encode" });
    const enter = async (field, text, answer) => {
      await form.getByLabel(field).fill(text);
      await form.getByLabel(field).press("Enter");
      await shows(form, ".status", answer);
    };
    await shows(form, ".tensor", /x\s+float32 \[\?, 6\]/);
    await enter("Shape of x", "two", "must be whole numbers");
    await enter("Shape of x", "2, 5", /\[2, ?5\]/);
    await enter("Shape of x", "99999999999, 6", "fit int32");
    await enter("Values of x", "[[1,", "write them as JSON");
    await enter("Values of x", "[[0, 0, 0, 0, 0, 0]]", "Ran in");
    await shows(form, "samp", /^0 0 0$/);
    await photograph(page, "signatures");

    const damaged = scratch();
    cpSync(madeModel("multi-signature"), damaged, { recursive: true });
    const graph = join(damaged, "saved_model.pb");
    writeFileSync(graph, readFileSync(graph).subarray(0, 1000));
    await page.locator("#folder").setInputFiles(damaged);
    await shows(page, "#model-status.error", "saved_model.pb");
    await press(page, "Try a sample");
    await shows(page, "#model-status", "Loaded 2 signatures");
  });

  test("takes a dropped folder, whose names stay text", async () => {
    const [folder, markup] = [scratch(), "<img src=x><b>bold</b>"];
    const fn = () => ({ [markup]: tf.tensor([markup]) });
    await tf.saveSavedModel(folder, { signatures: { [markup]: { fn, inputs: { [markup]: { shape: [1] } } } } });
    const page = await visit("?device=CPU");
    const browserSide = await page.context().newCDPSession(page);
    const data = { items: [], files: [folder], dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"]) {
      await browserSide.send("Input.dispatchDragEvent", { type, x: 100, y: 100, data });
    }
    await shows(page, "#model-status", "Loaded 1 signature");
    await press(page, "Run");
    await shows(page, "samp", markup);
    expect((await page.locator("#signatures").innerText()).split(markup)).toHaveLength(5);
    expect(await page.locator("img").count()).toBe(0);
  });

  test("fits a narrow, dark screen, where the benchmark can be stopped and copied", async () => {
    const phone = { viewport: { width: 340, height: 700 }, colorScheme: "dark" };
    const page = await visit("?device=CPU", { ...phone, permissions: ["clipboard-read", "clipboard-write"] });
    await press(page, "Train");
    await shows(page, "#step", /\d{3}/);
    await page.locator("#train").click();
    await draw(page, DRAWINGS[7][1]);
    await press(page, "Try a sample");
    await press(page, "Run");
    await shows(page, "form .status", "Ran in");
    await page.locator("#size").selectOption("tiny");
    await press(page, "Run the benchmark");
    await shows(page, "#times", "chain");
    await page.locator("#measure").click();
    await shows(page, "#benchmark-status", "Stopped");
    await press(page, "Copy the result");
    await shows(page, "#benchmark-status", "Copied");
    const copied = await page.evaluate(() => navigator.clipboard.readText());
    expect(copied).toMatch(/^eagerflow on the CPU .*\n\| chain \| [^|]+ \| [\d.]+ \| [\d.]+ \|\n/s);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(340);
    expect(await page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor)).toBe(
      "rgb(18, 19, 22)",
    );
    await photograph(page, "narrow");
  });
});
