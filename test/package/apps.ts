// Each way that an app takes the installed package in, with no configuration, for every entry that it exports.

import { writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as esbuild from "esbuild";
import * as vite from "vite";
import { beforeAll, describe, expect, test } from "vitest";
import webpack from "webpack";
import manifest from "../../package.json" with { type: "json" };
import { root } from "../../scripts/hosts/programs.ts";
import { CROSS_ORIGIN_ISOLATION as headers, type Server, serve } from "../../scripts/hosts/server.ts";
import { expectTrained, hasChromium, outcomeOfPage, processHosts, run } from "../hosts/hosts.ts";
import { devices } from "../support/index.ts";

const BUILD_TIMEOUT = 400_000;

/** The file that a browser gets for each name that can be imported. */
const ENTRIES = Object.fromEntries(
  Object.entries<{ default: string }>(manifest.exports).map(([path, files]) => [
    manifest.name + path.slice(1),
    files.default,
  ]),
);

const IMPORT_ON_SERVER = `
  // Deno sets up its Node globals on first use.
  await import("node:module");
  const before = new Set(Reflect.ownKeys(globalThis));
  await import("./entries.js");
  console.log(JSON.stringify(Reflect.ownKeys(globalThis).filter((name) => !before.has(name)).map(String)));`;

/** Each makes a site of `project`, and adds to `warnings` what its tool complains of. */
const WAYS: Record<string, (project: string, warnings: string[]) => Promise<Server>> = {
  async "a script tag and another origin"(project) {
    const folders = { eagerflow: join(project, "node_modules/eagerflow") };
    const network = await serve({ page: "", folders, headers: { "Access-Control-Allow-Origin": "*" } });
    const urls = Object.entries(ENTRIES).map(([name, file]) => [name, new URL(file, `${network.origin}/eagerflow/`)]);
    const importMap = `<script type="importmap">${JSON.stringify({ imports: Object.fromEntries(urls) })}</script>`;
    const page = `${importMap}<script type="module" src="/project/app.js"></script>`;
    const site = await serve({ page, folders: { project }, headers });
    return {
      origin: site.origin,
      [Symbol.dispose]() {
        for (const server of [site, network]) server[Symbol.dispose]();
      },
    };
  },

  async "Vite's development server"(project, warnings) {
    const server = { host: "127.0.0.1", port: 0, headers };
    const site = await (await vite.createServer({ ...viteOptions(project, warnings), server })).listen();
    return { origin: site.resolvedUrls?.local[0] as string, [Symbol.dispose]: () => void site.close() };
  },

  async "Vite's build"(project, warnings) {
    await vite.build(viteOptions(project, warnings));
    const page = await readFile(join(project, "dist/index.html"), "utf8");
    return serve({ page, folders: { assets: join(project, "dist/assets") }, headers });
  },

  async webpack(project, warnings) {
    const path = join(project, "webpack");
    const statistics = await new Promise<webpack.Stats | undefined>((resolve, reject) => {
      const options = { context: project, entry: "./app.js", mode: "production", output: { path } } as const;
      webpack(options, (error, result) => (error ? reject(error) : resolve(result)));
    });
    const { errors = [], warnings: own = [] } = statistics?.compilation ?? {};
    warnings.push(...[...errors, ...own].map(String));
    return serve({ page: `<script defer src="/built/main.js"></script>`, folders: { built: path }, headers });
  },

  esbuild: (project, warnings) => withEsbuild(project, warnings, {}),

  "esbuild, split and minified": (project, warnings) =>
    withEsbuild(project, warnings, { format: "esm", splitting: true, minify: true }),
};

function viteOptions(project: string, warnings: string[]): vite.InlineConfig {
  const note = (message: string) => void warnings.push(message);
  return { root: project, customLogger: { ...vite.createLogger("silent"), warn: note, warnOnce: note, error: note } };
}

async function withEsbuild(project: string, warnings: string[], options: esbuild.BuildOptions): Promise<Server> {
  const outdir = join(project, "esbuild");
  const result = await esbuild.build({ entryPoints: [join(project, "app.js")], bundle: true, outdir, ...options });
  warnings.push(...result.warnings.map(({ text }) => text));
  const page = `<script ${options.format ? 'type="module"' : "defer"} src="/built/app.js"></script>`;
  return serve({ page, folders: { built: outdir }, headers });
}

/** Declares the tests of a `project` that has the package installed from `findTarball()`. */
export function describeApps(project: string, findTarball: () => string): void {
  beforeAll(() => {
    const names = Object.keys(ENTRIES).map((name) => JSON.stringify(name));
    const imports = names.map((name, position) => `import * as entry${position} from ${name};`);
    const members = names.map((name, position) => `${name}: entry${position}`);
    writeFileSync(join(project, "entries.js"), `${imports.join("\n")}\nexport const entries = { ${members} };`);
    writeFileSync(join(project, "index.html"), `<!doctype html><script type="module" src="/app.js"></script>`);
    writeFileSync(join(project, "on-server.js"), IMPORT_ON_SERVER);
  });

  const tool = (name: string) => join(root, "node_modules/.bin", name);

  test("publint has no error, warning or suggestion", async () => {
    const report = await run(project, [tool("publint"), "run", findTarball(), "--strict"]);
    expect(report).toContain("All good!");
  });

  test("attw finds the types of every entry", { timeout: BUILD_TIMEOUT }, async () => {
    const command = [tool("attw"), findTarball(), "--profile", "esm-only", "--no-definitely-typed"];
    const report = await run(project, command, BUILD_TIMEOUT);
    for (const name of Object.keys(ENTRIES)) expect(report).toContain(`"${name}"`);
  });

  test("the types of every entry compile without the DOM's", async () => {
    const flags = [
      "--noEmit",
      "--strict",
      "--allowJs",
      "--module",
      "nodenext",
      "--target",
      "es2022",
      "--lib",
      "es2022",
    ];
    expect(await run(project, [tool("tsc"), ...flags, "entries.js"])).toBe("");
  });

  test.each(Object.entries(processHosts))("importing every entry on %s adds no global, and ends", async (_, host) => {
    expect(JSON.parse(await run(project, [...host, "on-server.js"]))).toEqual([]);
  });

  describe.runIf(hasChromium)("an app in Chromium", () => {
    test.for(Object.keys(WAYS))("works through %s", { timeout: BUILD_TIMEOUT }, async (way) => {
      const warnings: string[] = [];
      using site = await WAYS[way](project, warnings);
      for (const device of devices) {
        const outcome = await outcomeOfPage(`${site.origin}?device=${device}`);
        expectTrained(outcome, device);
        expect(outcome).toMatchObject({
          inverse: [[0.25]],
          inWorker: [[0.5]],
          emptyEntries: [],
          isOneRuntime: true,
          workers: 1,
        });
      }
      // Advice on size is about the app's own budget.
      expect(warnings.filter((text) => !/size limit|performance recommendations|chunks are larger/.test(text))).toEqual(
        [],
      );
    });
  });
}
