// Runs the program in program/ on each host, and checks what it reports.
import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { promisify } from "node:util";
import { afterAll, expect } from "vitest";
import { FAST_COMPILE_TOGGLE } from "../../scripts/hosts/adapter.ts";
import { launchChromium, WEBGPU_FLAGS } from "../../scripts/hosts/chromium.ts";
import { denoCommand, findChromium } from "../../scripts/hosts/programs.ts";
import { serve } from "../../scripts/hosts/server.ts";
import { type DeviceType, reportMissing } from "../support/index.ts";

/** The losses of the same three steps in TensorFlow 2.19.1. */
const TENSORFLOW_LOSSES = [2.3699179, 2.3048716, 2.2111366];

interface Outcome {
  losses: number[];
  device: string;
  dispatches: number;
}

interface PageOutcome extends Outcome {
  isIsolated: boolean;
  hasWasm: boolean;
  workers: number;
}

export const hasChromium = findChromium() !== undefined;
if (!hasChromium) reportMissing("browser suites", "Chromium is not installed");

/** Runs a command in `folder`, and gives what it printed. A failure's message has both of its streams. */
export async function run(folder: string, [command, ...args]: string[], timeout = 100_000): Promise<string> {
  const { stdout } = await promisify(execFile)(command, args, { cwd: folder, timeout }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

/** A user's project outside the checkout, with the program in it. It lasts as long as the current suite. */
export function createProject(): string {
  const folder = mkdtempSync(join(tmpdir(), "eagerflow-project-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  cpSync(new URL("program", import.meta.url), folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, type: "module" }));
  return folder;
}

export const processHosts = {
  Node: [process.execPath],
  // With no permission but to read its own modules.
  Deno: [...denoCommand(), "run", "--no-lock", "--node-modules-dir=manual", "--allow-read=."],
};

export async function trainInProcess(host: string[], project: string, library: string, device: DeviceType) {
  const outcome: Outcome = JSON.parse(await run(project, [...host, "in-process.js", library, device]));
  return outcome;
}

/** Loads the program with a plain script tag. `library` is the folder of the built files. */
export async function trainInPage(
  project: string,
  library: string,
  device: DeviceType,
  headers?: Record<string, string>,
): Promise<PageOutcome> {
  const page = `<script type="module" src="/project/in-page.js?device=${device}"></script>`;
  using server = await serve({ page, folders: { project, library }, headers });
  return await outcomeOfPage(server.origin);
}

/** What the page at `url` shows in its <output> element, and how many workers it has. */
export async function outcomeOfPage(url: string): Promise<PageOutcome> {
  const browser = await launchChromium([...WEBGPU_FLAGS, `--${FAST_COMPILE_TOGGLE}`]);
  try {
    const tab = await browser.newPage();
    const uncaught = new Promise<never>((_, reject) => tab.on("pageerror", reject));
    const shown = tab.goto(url).then(() => tab.locator("output").innerText({ timeout: 100_000 }));
    const outcome = JSON.parse(await Promise.race([shown, uncaught]));
    if (outcome.error) throw new Error(outcome.error);
    return { ...outcome, workers: tab.workers().length };
  } finally {
    await browser.close();
  }
}

export function expectTrained(outcome: Outcome, device: DeviceType): void {
  expect(outcome.losses).toEqual(TENSORFLOW_LOSSES.map((loss) => expect.closeTo(loss, 4)));
  expect(outcome.device).toBe(`/job:localhost/replica:0/task:0/device:${device}:0`);
  if (device === "GPU") expect(outcome.dispatches).toBeGreaterThan(0);
}
