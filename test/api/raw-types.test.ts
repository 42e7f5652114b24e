import { join } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";

const ROOT = join(import.meta.dirname, "../..");

const RIGHT = [
  "const product: tf.Tensor = tf.raw.MatMul({ a: x, b: x, transpose_b: true });",
  "const [values, indices]: tf.Tensor[] = tf.raw.TopKV2({ input: x, k: 2 });",
  "const parts: tf.Tensor[] = tf.raw.Split({ axis: 0, value: x, num_split: 2 });",
  "tf.raw.ConcatV2({ values: [x, x], axis: 0 });",
  'tf.raw.Cast({ x, DstT: "int64" });',
];

const WRONG = [
  "tf.raw.MatMul({ a: x });",
  "tf.raw.MatMul({ a: x, b: x, transposeB: true });",
  'tf.raw.MatMul({ a: x, b: x, transpose_b: "yes" });',
  "tf.raw.Cast({ x });",
  'tf.raw.Cast({ x, DstT: "float" });',
  'tf.raw.MaxPool({ input: x, ksize: [1], strides: [1], padding: "same" });',
  "tf.raw.ConcatV2({ values: x, axis: 0 });",
  "const one: tf.Tensor = tf.raw.TopKV2({ input: x, k: 2 });",
  "tf.raw.NoSuchOp({});",
];

test("a wrong argument of a raw op is a compile error, and a right one is not", () => {
  const name = join(ROOT, "src/sample.ts");
  const lines = ['import * as tf from "eagerflow"; declare const x: tf.Tensor;', ...RIGHT, ...WRONG];
  const { options } = ts.getParsedCommandLineOfConfigFile(join(ROOT, "tsconfig.json"), {}, ts.sys);
  const host = ts.createCompilerHost(options);
  host.readFile = (path) => (path === name ? lines.join("\n") : ts.sys.readFile(path));
  const program = ts.createProgram([name], options, host);
  const file = program.getSourceFile(name);
  const blamed = program
    .getSemanticDiagnostics(file)
    .map(({ start }) => lines[file.getLineAndCharacterOfPosition(start).line]);
  expect([...new Set(blamed)]).toEqual(WRONG);
});
