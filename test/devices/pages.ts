// A page that has digits-page.ts, and takes the library from another origin with no bundler.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { build } from "esbuild";
import type { Page } from "playwright-core";
import { FAST_COMPILE_TOGGLE } from "../../scripts/hosts/adapter.ts";
import { launchChromium, WEBGPU_FLAGS } from "../../scripts/hosts/chromium.ts";
import { root } from "../../scripts/hosts/programs.ts";
import { serve } from "../../scripts/hosts/server.ts";

/** The first `count` images of the digits, as text. */
export function digitsText(count?: number): string {
  const text = gunzipSync(readFileSync(join(root, "examples/digits/digits.csv.gz"))).toString();
  return text.split("\n").slice(0, count).join("\n");
}

/** `library` is the folder of the built files. */
export async function withDigitsPage<Result>(
  library: string,
  use: (tab: Page) => Promise<Result>,
  headers?: Record<string, string>,
): Promise<Result> {
  const entryPoints = [join(root, "test/devices/digits-page.ts")];
  const options = { bundle: true, write: false, format: "esm", target: "es2022", tsconfigRaw: {} } as const;
  const { outputFiles = [] } = await build({ ...options, entryPoints, external: ["eagerflow"] });
  using network = await serve({ page: "", folders: { library }, headers: { "Access-Control-Allow-Origin": "*" } });
  const imports = { eagerflow: `${network.origin}/library/index.js` };
  const importMap = `<script type="importmap">${JSON.stringify({ imports })}</script>`;
  const page = `${importMap}<script type="module">${outputFiles[0].text}</script>`;
  using site = await serve({ page, folders: {}, headers });
  const browser = await launchChromium([...WEBGPU_FLAGS, `--${FAST_COMPILE_TOGGLE}`]);
  try {
    const tab = await browser.newPage();
    const uncaught = new Promise<never>((_, reject) => tab.on("pageerror", reject));
    return await Promise.race([tab.goto(site.origin).then(() => use(tab)), uncaught]);
  } finally {
    await browser.close();
  }
}
