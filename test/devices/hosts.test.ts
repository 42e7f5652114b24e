// Workers of the built library, on each host.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { describe, expect, test } from "vitest";
import { root } from "../../scripts/hosts/programs.ts";
import { hasChromium, processHosts, run } from "../hosts/hosts.ts";
import { devices } from "../support/index.ts";
import { projectWithLibrary } from "../support/installed.ts";
import { digitsText, withDigitsPage } from "./pages.ts";

const project = projectWithLibrary();
const library = join(project, "node_modules/eagerflow/dist");

/** It never closes the first worker, and its last act is to wait for the second's end. */
const SCRIPT = `
  import * as tf from "eagerflow";
  const [idle, closed] = await tf.createWorkers(2, { device: process.argv[2] });
  const squares = tf.tensor([1, 2, 3]).to(closed).square().to(idle);
  const sum = await squares.sum().array();
  console.log(JSON.stringify([idle.type, sum]));
  await closed.close();`;

describe.each(Object.entries(processHosts))("%s", (_, host) => {
  test.each(devices)("a worker computes on the %s, and the script ends", async (device) => {
    writeFileSync(join(project, "workers.js"), SCRIPT);
    expect(JSON.parse(await run(project, [...host, "workers.js", device]))).toEqual([device, 14]);
  });
});

test("the example learns the digits", async () => {
  const example = join(root, "examples/workers/main.ts");
  const define = { "import.meta.url": JSON.stringify(new URL("../../examples/digits/data.ts", import.meta.url)) };
  const options = { bundle: true, format: "esm", platform: "node", target: "es2022", external: ["eagerflow"] };
  buildSync({ ...options, define, entryPoints: [example], outfile: join(project, "example.js") });
  const printed = await run(project, [...processHosts.Node, "example.js", "--epochs", "2", "--device", "CPU"]);
  expect(Number(/test accuracy: ([\d.]+)%/.exec(printed)?.[1])).toBeGreaterThan(88);
});

describe.runIf(hasChromium)("Chromium, with the library from another origin", () => {
  test.each(devices)("two workers on the %s give the digit classifier one device's losses", async (device) => {
    // The last batch has 17 images, which two workers cannot share evenly.
    const job = { csv: digitsText(302), epochs: 1 };
    const [alone, shared] = await withDigitsPage(library, async (tab) => [
      await tab.evaluate((options) => trainDigits(options), { ...job, count: 0, device: "CPU" }),
      await tab.evaluate((options) => trainDigits(options), { ...job, count: 2, device }),
    ]);
    expect(alone.losses).toHaveLength(8);
    expect(shared.losses).toEqual(alone.losses.map((loss) => expect.closeTo(loss, 3)));
    expect(shared.names).toEqual([0, 1].map((task) => `/job:local_worker/replica:0/task:${task}/device:${device}:0`));
    for (const { dispatches, batches } of shared.totals) {
      expect(dispatches).toBeGreaterThan(0);
      expect(batches).toBeLessThan(20 * alone.losses.length);
    }
  });

  test("a worker that ends with no word fails its work", async () => {
    const failure = await withDigitsPage(library, async (tab) => {
      await tab.evaluate(async () => Object.assign(globalThis, { worker: await tf.createWorker() }) && undefined);
      await tab.workers()[0].evaluate(() => void setTimeout(close));
      await expect.poll(() => tab.workers().length, { timeout: 30_000 }).toBe(0);
      const compute = async () => tf.scalar(1).to(worker).neg().data();
      return tab.evaluate(`(${compute})().catch(({ code, message }) => [code, message])`);
    });
    expect(failure).toEqual(["UNAVAILABLE", expect.stringContaining("task:0 has died")]);
  });

  test("a policy that forbids workers is named", async () => {
    const start = () => tf.createWorker().catch(({ code, message }) => [code, message]);
    const policy = { "Content-Security-Policy": "worker-src 'none'" };
    const failure = await withDigitsPage(library, (tab) => tab.evaluate(start), policy);
    expect(failure).toEqual(["UNAVAILABLE", expect.stringContaining("worker-src blob:")]);
  });
});
