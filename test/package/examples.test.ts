// Follows examples/README.md from an empty folder: the tarball, Deno's scripts, and the notebooks on Deno's kernel.
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { denoCommand, root } from "../../scripts/hosts/programs.ts";
import { run } from "../hosts/hosts.ts";
import { reportMissing } from "../support/index.ts";

const INSTALL_TIMEOUT = 600_000;
const SENTENCE = "the quick brown fox jumps over the lazy dog\n";

const project = mkdtempSync(join(tmpdir(), "eagerflow-examples-"));
afterAll(() => rmSync(project, { recursive: true }));

beforeAll(async () => {
  await run(root, ["npm", "pack", "--pack-destination", project], INSTALL_TIMEOUT);
  const [tarball] = readdirSync(project);
  await run(project, ["npm", "install", "--prefix", ".", "--no-audit", "--no-fund", `./${tarball}`], INSTALL_TIMEOUT);
  cpSync(join(project, "node_modules/eagerflow/examples"), join(project, "examples"), { recursive: true });
}, INSTALL_TIMEOUT);

/** What follows `deno run` in the README's command for a script. */
function statedArguments(script: string): string[] {
  const lines = readFileSync(join(project, "examples/README.md"), "utf8").split("\n");
  return lines
    .filter((line) => line.startsWith("deno run") && line.includes(script))[0]
    .split(" ")
    .slice(2);
}

const denoRun = (args) => run(project, [...denoCommand(), "run", "--no-prompt", ...args]);

function transformer(contents, ...args) {
  if (contents === undefined) rmSync(join(project, "story.txt"), { force: true });
  else writeFileSync(join(project, "story.txt"), contents);
  return denoRun([...statedArguments("transformer"), ...args]);
}

describe("on Deno", () => {
  test("the scripts pass deno check", async () => {
    const scripts = ["digits", "transformer", "tunnelling", "describe-model"].map((name) => `examples/${name}/main.ts`);
    await run(project, ["npm", "install", "--save-dev", "--no-audit", "--no-fund", "@types/node"], INSTALL_TIMEOUT);
    await run(project, [...denoCommand(), "check", ...scripts]);
  });

  test("the digits are learnt", async () => {
    const printed = await denoRun(statedArguments("digits"));
    expect(Number(/test accuracy: (.+)%/.exec(printed)?.[1])).toBeGreaterThanOrEqual(96);
  });

  test("what tunnels is what theory predicts", async () => {
    const printed = await denoRun(statedArguments("tunnelling"));
    expect(printed).toMatch(/ 1\.00 +0\.59\d+ +0\.59/);
    expect(Number(/largest difference: (.+)/.exec(printed)?.[1])).toBeLessThan(0.002);
  });

  test("the transformer learns a Windows text file, and writes on past its context", async () => {
    const text = `\ufeff${SENTENCE.replace("\n", "\r\n").repeat(20)}`;
    const printed = await transformer(text, "--steps=100", "--temperature=0", "--prompt=the q", "--length=200");
    expect(printed).toContain("880 characters of 28 kinds");
    expect(printed).toContain(SENTENCE.repeat(4));
  });

  test.each([
    ["two characters", "a😀", "2 characters of 2 kinds"],
    ["UTF-16", Buffer.from("\ufeffabc", "utf16le"), "3 characters of 3 kinds"],
  ])("the transformer takes %s", async (_, contents, summary) => {
    expect(await transformer(contents, "--steps=3", "--length=5")).toContain(summary);
  });

  test.each([
    ["a missing file", undefined, [], "story.txt"],
    ["an empty file", "\ufeff", [], "at least two different characters"],
    ["a file that is not text", Uint8Array.of(0x89, 0xff, 0), [], "is not text"],
    ["a prompt that it cannot spell", "abc", ["--prompt=z"], 'has no "z"'],
    ["a wrong option", "abc", ["--steps=0"], "expected a whole number"],
  ])("the transformer refuses %s in one line", async (_, contents, args, reason) => {
    await expect(transformer(contents, ...args)).rejects.toThrow(new RegExp(`\\nerror: .*${reason}.*\\n+$`));
  });

  test.each(["digits", "transformer"])("%s needs the permission that is stated", async (script) => {
    writeFileSync(join(project, "story.txt"), SENTENCE);
    await expect(denoRun(statedArguments(script).slice(1))).rejects.toThrow(/\nerror: .*--allow-read.*\n+$/);
  });
});

const python = process.env.JUPYTER_PYTHON;
if (!python) reportMissing("notebooks", "JUPYTER_PYTHON does not name a Python that has jupyter_client");

describe.runIf(python)("on Deno's Jupyter kernel", () => {
  /** A cell's tag says what it must show. */
  const MEDIA_TYPES = {
    "shows-table": "text/html",
    "shows-image": "image/png",
    "shows-chart": "image/svg+xml",
    "shows-text": "text/plain",
  };

  beforeAll(() => {
    const kernel = join(project, "jupyter/kernels/deno");
    mkdirSync(kernel, { recursive: true });
    const argv = [...denoCommand(), "jupyter", "--kernel", "--conn", "{connection_file}"];
    writeFileSync(join(kernel, "kernel.json"), JSON.stringify({ argv, display_name: "Deno", language: "typescript" }));
    vi.stubEnv("JUPYTER_PATH", join(project, "jupyter"));
    vi.stubEnv("TMPDIR", project);
    return () => vi.unstubAllEnvs();
  });

  test.each([
    ["tour", /<td>0\.6<\/td><td>-0\.7<\/td>/],
    ["autodiff", /<td>3<\/td><td>12<\/td><td>27<\/td>/],
    ["fine-tuning", /mirrored: [1-5]\d\.\d%.*plain: 9\d\.\d%, mirrored: 9\d\.\d%/s],
  ])("%s runs, and shows what each cell promises", async (name, result) => {
    const notebook = join(project, `examples/notebooks/${name}.ipynb`);
    const text = await run(project, [python, join(root, "test/package/run-notebook.py"), notebook]);
    const cells = JSON.parse(text);
    expect(cells.length).toBeGreaterThan(5);
    for (const { metadata, outputs, source } of cells) {
      const shown = outputs.flatMap((output) => output.name ?? Object.keys(output.data));
      expect(shown, source.join("")).toContain(MEDIA_TYPES[metadata.tags[0]]);
      expect(shown, source.join("")).not.toContain("stderr");
    }
    expect(text).toMatch(result);
  });
});
