// One program for each way into the library. Each does `count` units of work, so that its growth can be seen.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Tensor } from "@eagerflow/core";
import { tf } from "../sweep/ours.ts";

export interface Program {
  readonly unit: string;
  /** The usual number of units. It also runs with ten times as many. */
  readonly usual: number;
  /** Makes the inputs, and gives the work to time. Its results are read and freed. */
  prepare(count: number): () => Tensor[] | Promise<Tensor[]>;
}

type Step = (x: Tensor, y: Tensor) => Tensor;

const context = await tf.init({ device: "CPU", threads: 2 });

const vector = () => tf.tensor(Array.from({ length: 16 }, (_, index) => 1 + index / 1e7));

function repeat(count: number, step: Step, x: Tensor, y: Tensor): Tensor {
  let result = x;
  for (let done = 0; done < count; done++) result = step(result, y);
  return result;
}

function smallOps(step: Step, wrap = (work: Step) => work): Program {
  return {
    unit: "op",
    usual: 1000,
    prepare(count) {
      const [x, y] = [vector(), vector()];
      const work = wrap((a, b) => repeat(count, step, a, b));
      return () => [tf.tidy(() => work(x, y))];
    },
  };
}

function withInput<Input>(
  unit: string,
  usual: number,
  make: (count: number) => Input,
  use: (input: Input) => Tensor[],
) {
  const prepare = (count: number) => {
    const input = make(count);
    return () => tf.tidy(() => use(input));
  };
  return { unit, usual, prepare };
}

const nested = (count: number) =>
  Array.from({ length: count / 100 }, (_, row) => new Array<number>(100).fill(row + 0.5));
const words = (count: number) =>
  tf.tensor(Array.from({ length: count }, (_, index) => `Word${(index * 7919) % count}`));
const sentences = (count: number) =>
  tf.tensor(Array.from({ length: count / 5 }, (_, index) => `the ${index}th of many words`));
const multiply: Step = (x, y) => tf.mul(x, y);
const raw = tf.raw as unknown as Record<string, (args: object) => Tensor>;

/** Saves a graph of `count` nodes, loads it and calls it. */
async function saveAndLoad(count: number): Promise<Tensor[]> {
  const folder = mkdtempSync(join(tmpdir(), "eagerflow-bench-"));
  const fn = ({ x }: Record<string, Tensor>) => ({ y: repeat(count, multiply, x, x) });
  await tf.saveSavedModel(folder, { signatures: { run: { fn, inputs: { x: { shape: [16], dtype: "float32" } } } } });
  const model = await tf.loadSavedModel(folder);
  const { y } = tf.tidy(() => model.signatures.run({ x: vector() }));
  model.dispose();
  rmSync(folder, { recursive: true });
  return [y];
}

function fillAndLookUp(keys: Tensor): Tensor[] {
  const table_handle = raw.MutableHashTableV2({
    key_dtype: "string",
    value_dtype: "int64",
    shared_name: `${keys.size}`,
  });
  raw.LookupTableInsertV2({ table_handle, keys, values: tf.cast(tf.range(0, keys.size), "int64") });
  return [raw.LookupTableFindV2({ table_handle, keys, default_value: tf.scalar(-1, "int64") })];
}

export const PROGRAMS: Record<string, Program> = {
  "friendly ops": smallOps(multiply),
  "chained methods": smallOps((x, y) => x.mul(y)),
  "tf.raw": smallOps((x, y) => tf.raw.Mul({ x, y })),
  "op builder": smallOps((x, y) => context.op("Mul").input(x).input(y).execute()[0]),
  "tf.function, called": smallOps(multiply, tf.function),
  "tf.function, traced": withInput(
    "node",
    5000,
    (count) => count,
    (count) => [tf.function((x: Tensor) => repeat(count, multiply, x, x))(vector())],
  ),
  "one-op tf.function": smallOps(tf.function(multiply)),
  "one op and its read": smallOps((x, y) => {
    const result = tf.mul(x, y);
    result.dataSync();
    return result;
  }),
  "while loop": withInput(
    "step",
    1000,
    (count) => tf.scalar(count, "int32"),
    (limit) => countUpTo(limit),
  ),
  "tape and gradient": withInput(
    "op",
    10_000,
    (count) => count,
    (count) => [tf.grad((x: Tensor) => repeat(count, multiply, x, vector()))(vector())],
  ),
  "save, load and call": { unit: "node", usual: 5000, prepare: (count) => () => saveAndLoad(count) },
  "from nested arrays": withInput("element", 100_000, nested, (rows) => [tf.tensor(rows)]),
  "to nested arrays": withInput(
    "element",
    100_000,
    (count) => tf.tensor(nested(count)),
    (x) => {
      x.arraySync();
      return [];
    },
  ),
  "stack and unstack": withInput(
    "row",
    1000,
    (count) => tf.zeros([count, 16]),
    (x) => [tf.stack(tf.unstack(x).reverse())],
  ),
  "split text": withInput("word", 10_000, sentences, (input) => tf.raw.StringSplitV2({ input, sep: tf.scalar(" ") })),
  "lower and hash text": withInput("word", 10_000, words, (input) => [
    tf.raw.StringToHashBucketFast({ input: tf.raw.StringLower({ input }), num_buckets: 1000 }),
  ]),
  "replace in text": withInput("word", 10_000, words, (input) => [
    tf.raw.StaticRegexReplace({ input, pattern: "[0-9]+", rewrite: "#" }),
  ]),
  "fill and search a table": withInput("key", 10_000, words, fillAndLookUp),
};

const countUpTo = tf.function((limit: Tensor) =>
  tf.whileLoop(
    (step: Tensor) => tf.less(step, limit),
    (step: Tensor, x: Tensor) => [tf.add(step, tf.scalar(1, "int32")), tf.mul(x, x)],
    [tf.scalar(0, "int32"), vector()],
  ),
);
