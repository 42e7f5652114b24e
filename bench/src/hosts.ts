// The places where a cell can run: a page in Chromium, or a Node or Deno process.
import { spawn } from "node:child_process";
import { basename, dirname, join } from "node:path";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import type { Browser } from "playwright-core";
import { launchChromium, WEBGPU_FLAGS } from "../../scripts/hosts/chromium.ts";
import { denoCommand, root } from "../../scripts/hosts/programs.ts";
import { CROSS_ORIGIN_ISOLATION, serve } from "../../scripts/hosts/server.ts";
import type { Cell, HostedJob, Job } from "./job.ts";
import type { Options } from "./options.ts";

export interface Host {
  /** Never rejects: a failure is the cell's `error`. `isCold` asks for a browser that has run nothing yet. */
  run(job: Job, isCold?: boolean): Promise<Cell>;
  close(): Promise<void>;
}

const bench = join(root, "bench");

/** Drivers keep compiled shaders on disk, which would warm up a cold start. */
const environment = () => ({
  ...process.env,
  MESA_SHADER_CACHE_DISABLE: "true",
  __GL_SHADER_DISK_CACHE: "0",
  DENO_NO_UPDATE_CHECK: "1",
  NO_COLOR: "1",
});

function crashReason(stderr: string): string {
  const isReason = (line: string) => line.length < 400 && /error|panic/i.test(line) && !/XDG_RUNTIME_DIR/.test(line);
  return stderr.split("\n").find(isReason) ?? "";
}

function processHost([command, ...flags]: string[], { lib, timeout, verbose }: Options): Host {
  function run(job: Job): Promise<Cell> {
    const hosted: HostedJob = { ...job, libraryUrl: pathToFileURL(lib).href };
    const args = [...flags, "dist/child.js", JSON.stringify(hosted)];
    const child = spawn(command, args, { cwd: bench, env: environment(), stdio: ["ignore", "pipe", "pipe"] });
    let stdout = "";
    let stderr = "";
    let cell: Cell | undefined;
    function finish(outcome: Cell): void {
      cell ??= outcome;
      child.kill("SIGKILL");
    }
    const timer = setTimeout(finish, 1000 * timeout, { error: `timeout after ${timeout} s` });
    child.stdout.on("data", (chunk) => {
      stdout += chunk;
      const line = /^RESULT (.*)\n/m.exec(stdout);
      if (line) finish(JSON.parse(line[1]));
    });
    child.stderr.on("data", (chunk) => {
      stderr += chunk;
    });
    child.on("error", (error) => finish({ error: error.message }));
    return new Promise((resolve) => {
      child.on("close", (code, signal) => {
        clearTimeout(timer);
        if (verbose) process.stderr.write(stdout.replace(/\nRESULT .*\n/, "") + stderr);
        resolve(cell ?? { error: `crashed (${signal ?? code}) ${crashReason(stderr)}` });
      });
    });
  }
  return { run, close: async () => {} };
}

async function chromiumHost({ lib, device, threads, timeout, verbose }: Options): Promise<Host> {
  const deviceFlags = device === "gpu" ? WEBGPU_FLAGS : ["--disable-gpu"];
  const flags = [...deviceFlags, ...(process.env.BENCH_CHROMIUM_FLAGS?.split(" ") ?? [])];
  const imports = { "@jax-js/jax": "/bench/node_modules/@jax-js/jax/dist/index.js" };
  const server = await serve({
    page: `<script type="importmap">${JSON.stringify({ imports })}</script>`,
    folders: { bench, library: dirname(lib) },
    headers: {
      // A page without isolation can have only one thread, so that is what one thread stands for.
      ...(threads > 1 && CROSS_ORIGIN_ISOLATION),
      "Content-Security-Policy": "default-src 'self' blob: data: 'unsafe-inline' 'unsafe-eval'",
    },
  });
  let browser: Browser | undefined;

  async function quit(): Promise<void> {
    await browser?.close();
    browser = undefined;
  }

  async function evaluate(job: Job): Promise<Cell> {
    if (!browser) {
      browser = await launchChromium(flags, environment());
      // Its start-up work would share the cores with the cell.
      await sleep(500);
    }
    const page = await browser.newPage();
    if (verbose) page.on("console", (line) => console.error(line.text())).on("pageerror", console.error);
    await page.goto(server.origin);
    const hosted: HostedJob = { ...job, libraryUrl: `${server.origin}/library/${basename(lib)}` };
    // With a plain script and a string for its result, the debugger has no objects to watch while the cell runs.
    const json = await page.evaluate<string>(
      `import("/bench/dist/cell.js").then((cell) => cell.runCell(${JSON.stringify(hosted)})).then(JSON.stringify)`,
    );
    await page.close();
    return JSON.parse(json);
  }

  return {
    async run(job, isCold) {
      if (isCold) await quit();
      const expired = sleep<Cell>(1000 * timeout, { error: `timeout after ${timeout} s` }, { ref: false });
      const cell = await Promise.race([evaluate(job), expired]).catch((error: Error) => ({ error: error.message }));
      // After a failure its GPU process may still be busy.
      if (cell.error) await quit();
      return cell;
    },
    async close() {
      await quit();
      server[Symbol.dispose]();
    },
  };
}

export async function openHost(options: Options): Promise<Host> {
  if (options.host === "chromium") return chromiumHost(options);
  if (options.host === "node") {
    // jax-js needs iterator helpers, which Node 20 keeps behind a flag.
    return processHost([process.execPath, ...("map" in [].values() ? [] : ["--harmony-iterator-helpers"])], options);
  }
  const offline = ["--no-config", "--no-lock", "--cached-only", "--no-code-cache", "--node-modules-dir=manual"];
  return processHost([...denoCommand(), "run", ...offline, "--allow-read", "--allow-env", "--allow-sys"], options);
}
