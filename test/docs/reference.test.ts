import { beforeAll, expect, test } from "vitest";
import { projectWithLibrary, runModule } from "../support/installed.ts";
import { typeErrors } from "./compiler.ts";
import { type PublicName, publicNames } from "./public-names.ts";
import { withLibrary } from "./snippets.ts";

const COMMON = `init tensor variable zeros ones range randomNormal add mul matMul conv2d relu softmax sum mean argMax
  reshape transpose slice gather stack where cast tidy dispose memory device grad GradientTape function whileLoop raw
  train Optimizer.minimize losses.softmaxCrossEntropy loadSavedModel saveSavedModel saveCheckpoint Tensor.data`;
/** TensorFlow's headers define the C API's constants, and `kind` only tells its opaque types apart. */
const NEEDS_NO_COMMENT = /capi-shim\/src\/constants\.ts |eagerflow\/capi\.\w+\.kind$/;
/** An example may use names that it does not define, and so has no types for their members. */
const FREE_NAME = /^TS(2304|2552|18004|7006):/;
/** A line such as `tf.add(1, 2); // 3`. */
const STATED_VALUE = /^(tf\..+); \/\/ ([-[\]\d., ]+)$/gm;

/** What `float32` holds for certain. */
const toSixDigits = (_, value) => (typeof value === "number" ? Number(value.toPrecision(6)) : value);

const project = projectWithLibrary();
let names: PublicName[];
beforeAll(() => {
  names = publicNames();
});

/** An example from another entry uses that entry's exports by their bare names. */
function withImports(path: string, code: string): string {
  const [entry] = path.split(".");
  if (entry === "eagerflow" || code.includes("import ")) return withLibrary(code);
  const exported = names
    .map((each) => each.path.split("."))
    .filter((parts) => parts[0] === entry && parts.length === 2);
  const used = exported.map(([, name]) => name).filter((name) => new RegExp(`\\b${name}\\(`).test(code));
  return withLibrary(`import { ${used} } from "${entry}";\n${code}`);
}

test("every public name has a doc comment", () => {
  expect(names.map(({ path }) => path)).toEqual(expect.arrayContaining(["eagerflow.io.stat", "eagerflow.Tensor.rank"]));
  const bare = names.filter(({ isDocumented }) => !isDocumented).map(({ file, path }) => `${file} ${path}`);
  expect(bare.filter((name) => !NEEDS_NO_COMMENT.test(name))).toEqual([]);
});

test("the common ones have an example", () => {
  const shown = new Set(names.filter(({ examples }) => examples.length > 0).map(({ path }) => path));
  expect(COMMON.split(/\s+/).filter((name) => !shown.has(`eagerflow.${name}`))).toEqual([]);
});

test("the examples type-check", () => {
  const errors = typeErrors(
    names.flatMap(({ path, examples }) => examples.map((code) => withImports(path, code))),
  ).flat();
  expect(errors.filter((error) => !FREE_NAME.test(error))).toEqual([]);
});

test("the examples give the values that they state", async () => {
  const stated = names.flatMap(({ examples }) => [...examples.join("\n").matchAll(STATED_VALUE)]);
  expect(stated.length).toBeGreaterThan(30);
  const program = stated.map(([, call]) => `console.log(JSON.stringify(await ${call}.array()));`).join("\n");
  const printed = (await runModule(project, withLibrary(program))).split("\n");
  expect(stated.map(([, call], i) => [call, JSON.parse(printed[i], toSixDigits)])).toEqual(
    stated.map(([, call, value]) => [call, JSON.parse(value)]),
  );
});
