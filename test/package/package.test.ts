// Installs the package as a user would. The git URL gives the last commit, and its build needs the npm registry.
import { copyFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { root } from "../../scripts/hosts/programs.ts";
import {
  createProject,
  expectTrained,
  hasChromium,
  processHosts,
  run,
  trainInPage,
  trainInProcess,
} from "../hosts/hosts.ts";
import { describeApps } from "./apps.ts";

const INSTALL_TIMEOUT = 600_000;

async function packTarball(project: string): Promise<string> {
  await run(root, ["npm", "pack", "--pack-destination", project], INSTALL_TIMEOUT);
  return `./${readdirSync(project).find((name) => name.endsWith(".tgz"))}`;
}

describe.each([
  ["the tarball", packTarball],
  ["a git URL", async () => `git+${pathToFileURL(root)}`],
])("installed from %s", (_, findSource) => {
  const project = createProject();
  const installed = join(project, "node_modules/eagerflow");

  let source: string;

  beforeAll(async () => {
    source = await findSource(project);
    await run(project, ["npm", "install", "--no-audit", "--no-fund", source], INSTALL_TIMEOUT);
  }, INSTALL_TIMEOUT);

  if (findSource === packTarball) describeApps(project, () => source);

  test("brings its built files and no other package", () => {
    expect(readdirSync(installed).sort()).toEqual(["LICENSE", "README.md", "dist", "docs", "examples", "package.json"]);
    expect(readdirSync(join(project, "node_modules")).filter((name) => name[0] !== ".")).toEqual(["eagerflow"]);
  });

  test.each(Object.entries(processHosts))("trains on %s", async (_, host) => {
    expectTrained(await trainInProcess(host, project, "eagerflow", "CPU"), "CPU");
  });

  test.runIf(hasChromium)("trains from a plain script tag", async () => {
    expectTrained(await trainInPage(project, join(installed, "dist"), "CPU"), "CPU");
  });

  test.each(Object.entries(processHosts))("has every op at once on %s", async (_, host) => {
    const program = `import { raw } from "eagerflow"; console.log(raw.MatrixInverse({ input: [[4]] }).dataSync()[0]);`;
    writeFileSync(join(project, "rare.js"), program);
    expect(await run(project, [...host, "rare.js"])).toContain("0.25");
  });

  test("has a C API that loads", async () => {
    const script = `const c = await import("eagerflow/capi"); console.log(c.TF_GetCode(c.TF_NewStatus()) === c.TF_OK);`;
    expect(await run(project, [process.execPath, "--input-type=module", "--eval", script])).toContain("true");
  });

  test.each([
    ["nodenext", "es2022"],
    ["preserve", "es2022,dom"],
  ])("has types that resolve with module %s and lib %s", async (module, lib) => {
    copyFileSync(new URL("consumer.ts", import.meta.url), join(project, "consumer.ts"));
    const tsc = [process.execPath, join(root, "node_modules/typescript/bin/tsc")];
    const flags = ["--noEmit", "--strict", "--target", "es2022", "--module", module, "--lib", lib];
    expect(await run(project, [...tsc, ...flags, "consumer.ts"])).toBe("");
  });
});
