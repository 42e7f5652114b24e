import * as tf from "eagerflow";
import { attr, defineOp, math, registerKernel } from "eagerflow/extend";
import { beforeEach, describe, expect, test } from "vitest";
import { leaked, NOTHING } from "../graph/leaks.ts";
import { constant, FLOAT, node, placeholder } from "../models/nodes.ts";
import { counted, devices, near, status, useDevice } from "../support/index.ts";
import { loadNodes } from "./graph-defs.ts";

const ONE_TO_ONE = { inputs: { x: "float32" }, outputs: { y: "float32" } };
const SCALING = {
  ...ONE_TO_ONE,
  attrs: { by: attr.float(2) },
  gradient: (dy, { inputs: { x }, attrs: { by } }) => ({ x: () => dy.mul(x).mul(2 * by) }),
};
const shape = ({ x }) => x.shape;
const cpu = ({ x }, { by }) => x.data.map((value) => by * value * value);
const wgsl = "fn element(i: u32) { y[i] = params.by * x[i] * x[i]; }";

const SQUARES = {
  SquareByArrays: defineOp("SquareByArrays", { ...SCALING, shape, cpu }),
  SquareLater: defineOp("SquareLater", { ...SCALING, shape, cpu: async (...given) => cpu(...given) }),
  SquareByShader: defineOp("SquareByShader", { ...SCALING, shape, cpu, wgsl }),
  SquareByFormula: defineOp("SquareByFormula", { ...SCALING, expression: ({ x }, { by }) => x.mul(x).mul(by) }),
  SquareByEither: defineOp("SquareByEither", { ...SCALING, wgsl, expression: ({ x }, { by }) => x.mul(x).mul(by) }),
};

let opCount = 0;
const anonymous = (options) => defineOp(`Custom${++opCount}`, { ...ONE_TO_ONE, ...options });

describe.each(devices)("%s", (device) => {
  beforeEach(() => useDevice(device));

  describe.each(Object.entries(SQUARES))("%s", (name, square) => {
    const input = () => tf.tensor([0, 1, 2]).add(1);

    test("runs eagerly, between other ops, and on nothing", async () => {
      expect(await square({ x: input(), by: 3 }).neg().array()).toEqual([-3, -12, -27]);
      expect(await square({ x: tf.zeros([0, 2]) }).array()).toEqual([]);
      expect(await square({ x: tf.unique(input().minimum(2)).values }).array()).toEqual([2, 8]);
    });

    test("has gradients of the first and second order", async () => {
      const slope = tf.grad((x) => square({ x }).sum());
      expect(await slope(input()).array()).toEqual([4, 8, 12]);
      expect(
        await tf
          .grad((x) => slope(x).sum())(input())
          .array(),
      ).toEqual([4, 4, 4]);
    });

    test("runs in a traced function, with a variable and a gradient", async () => {
      const weights = tf.variable(input());
      const f = tf.function((x) => square({ x: weights }).mul(x));
      expect(await f(tf.scalar(1)).array()).toEqual([2, 8, 18]);
      weights.assign(tf.ones([3]));
      expect(await tf.variableGrads(() => f(tf.scalar(5)).sum(), [weights]).grads[weights.name].array()).toEqual([
        20, 20, 20,
      ]);
    });

    test("runs in a GraphDef and a SavedModel that name it", async () => {
      const nodes = [constant("k", FLOAT, [], [1]), placeholder("x"), node("y", name, ["x"], { by: { f: 10 } })];
      using graph = await loadNodes(nodes);
      const [y] = await graph.run({ "x:0": input() }, ["y:0"]);
      expect(await y.array()).toEqual([10, 40, 90]);

      const signature = { fn: ({ x }) => ({ y: square({ x }) }), inputs: { x: { shape: [-1], dtype: "float32" } } };
      await tf.saveSavedModel(`ram://${device}/${name}`, { signatures: { serving_default: signature } });
      using model = await tf.loadSavedModel(`ram://${device}/${name}`);
      expect(await model.signatures.serving_default({ x: input() }).y.array()).toEqual([2, 8, 18]);
    });

    test("leaks nothing", async () => {
      expect(await leaked(() => [square({ x: input() })])).toEqual(NOTHING);
    });
  });

  test("an expression broadcasts, and is one dispatch with its neighbours", async () => {
    const gate = defineOp(`Gate${device}`, {
      inputs: { x: "T", bias: "T" },
      outputs: { y: "T" },
      attrs: { T: attr.type(["float16", "float32"]) },
      expression: ({ x, bias }) => x.mul(math.sigmoid(bias)),
      gradient: (dy, { inputs: { x, bias } }) => ({
        bias: () => dy.mul(x).mul(bias.sigmoid().mul(bias.neg().sigmoid())),
      }),
    });
    const [x, bias] = [tf.tensor(new Float32Array(4096).fill(3), [64, 64]), tf.tensor(new Float32Array(64))];
    const run = () => gate({ x: x.add(1), bias }).mul(5);
    for (const call of [run, tf.function(run)]) {
      let values: Float32Array;
      const { dispatches } = await counted(async () => {
        values = await tf.tidy(call).data();
      });
      expect([dispatches, values[4095]]).toEqual([1, 10]);
    }
    expect(
      (
        await tf
          .grad((b) => gate({ x, bias: b }).sum())(bias)
          .data()
      )[0],
    ).toBeCloseTo(48);
  });

  test("a kernel over arrays takes lists and strings, and may decide its shapes", async () => {
    const long = defineOp(`LongWords${device}`, {
      inputs: { texts: "N*string" },
      outputs: { words: "string", count: "int64" },
      attrs: { N: attr.int(), least: attr.int(3) },
      shape: () => [[-1], []],
      cpu({ texts }, { least }) {
        const words = texts.flatMap(({ data }) => data).filter((word) => word.length >= least);
        return [{ shape: [words.length], data: words }, [BigInt(words.length)]];
      },
    });
    const [words, count] = long({ texts: [["a", "héllo"], "world"] });
    expect([await words.array(), Number(await count.array())]).toEqual([["héllo", "world"], 2]);
  });

  test("a kernel that changes its input, or keeps its result, changes no tensor", async () => {
    const x = tf.tensor([1, 2]);
    const kept = Float32Array.of(7, 8);
    const y = anonymous({ shape, cpu: ({ x }) => x.data.fill(0) && kept })({ x });
    await y.data();
    kept.fill(0);
    expect([await x.array(), await y.array()]).toEqual([
      [1, 2],
      [7, 8],
    ]);
  });

  test("a stateful op runs at each call of a function, even if nothing reads it", async () => {
    const seen = [];
    const note = anonymous({ outputs: {}, isStateful: true, cpu: ({ x }) => void seen.push(x.data[0]) });
    const f = tf.function((x) => note({ x }) && x);
    for (const value of [1, 2]) await f(tf.scalar(value)).data();
    expect(seen).toEqual([1, 2]);
  });

  test("a kernel can serve one dtype of a built-in op, whose gradient stays", async () => {
    const op = device === "CPU" ? "Log1p" : "Atan";
    const before = await tf.raw[op]({ x: tf.tensor([0.5]) }).array();
    registerKernel(op, { types: { T: ["float16"] }, expression: ({ x }) => x.add(40) });
    const half = tf.tensor([0], [1], "float16");
    expect(await half[op.toLowerCase()]().array()).toEqual([40]);
    expect(
      await tf
        .grad((x) => tf.raw[op]({ x }))(half)
        .array(),
    ).toEqual([1]);
    expect(await tf.raw[op]({ x: tf.tensor([0.5]) }).array()).toEqual(near(before));
  });

  const broken = () => JSON.parse("{");
  test.each([
    ["a kernel that throws", { shape, cpu: broken }, "UNKNOWN", "JSON"],
    ["a kernel that rejects", { shape, cpu: async () => broken() }, "UNKNOWN", "JSON"],
    ["a kernel's own status", { cpu: () => Promise.reject(new tf.StatusError("ABORTED", "no")) }, "ABORTED", "no"],
    ["too few elements", { shape, cpu: () => [1] }, "INVALID_ARGUMENT", "result for y"],
    ["no result", { shape, cpu() {} }, "INVALID_ARGUMENT", "nothing for y"],
    ["a shape that nobody gives", { cpu: () => [1] }, "INVALID_ARGUMENT", "{ shape, data }"],
    ["shapes that disagree", { shape, cpu: () => ({ shape: [1], data: [1] }) }, "INVALID_ARGUMENT", "shape function"],
    ["a shape function that throws", { shape: broken, cpu }, "INVALID_ARGUMENT", "JSON"],
    ["a shape function that gives no shape", { shape: ({ x }) => x, cpu }, "INVALID_ARGUMENT", "must give a shape"],
    ["an expression that throws", { expression: broken }, "UNKNOWN", "JSON"],
    ["an expression that gives a number", { expression: ({ x }) => x * 2 }, "INVALID_ARGUMENT", "Scalar"],
    ["no kernel", { shape }, "NOT_FOUND", "none at all"],
  ])("%s fails only its own call", async (_, options, code, text) => {
    const x = tf.tensor([1, 2]).mul(1);
    const neighbour = x.add(1);
    const call = async () => anonymous(options)({ x }).data();
    await expect(call()).rejects.toEqual(status(code, text));
    await expect(call()).rejects.toEqual(status(code, `Custom${opCount}: `));
    expect(await neighbour.array()).toEqual([2, 3]);
  });

  test.each([
    [undefined, "gradient"],
    [broken, "JSON"],
    [(dy) => ({ x: dy }), "a function for each input"],
  ])("a gradient that is missing or wrong is a status", (gradient, text) => {
    const op = anonymous({ expression: ({ x }) => x, gradient });
    expect(() => tf.grad((x) => op({ x }))(tf.scalar(1))).toThrow(
      expect.objectContaining({ name: "StatusError", message: expect.stringContaining(text) }),
    );
  });
});

test.each([
  ["MatMul", {}, "ALREADY_EXISTS", "MatMul"],
  ["lower case", {}, "INVALID_ARGUMENT", "CamelCase"],
  ["Refused", { inputs: { x: "float" } }, "INVALID_ARGUMENT", "must be a dtype"],
  ["Refused", { inputs: { "x; }": "float32" } }, "INVALID_ARGUMENT", "must be a letter"],
  ["Refused", { outputs: { x: "float32" } }, "INVALID_ARGUMENT", "used twice"],
  ["Refused", { outputs: undefined }, "INVALID_ARGUMENT", "needs inputs and outputs"],
  ["Refused", { attrs: { by: 2 } }, "INVALID_ARGUMENT", "attr.int()"],
  ["Refused", { kernel: cpu }, "INVALID_ARGUMENT", "no option kernel"],
  ["Refused", { wgsl }, "INVALID_ARGUMENT", "needs a shape function"],
  ["Refused", { saves: ["z"] }, "INVALID_ARGUMENT", "named z"],
])("defineOp refuses %s with %j", (name, options, code, text) => {
  expect(() => defineOp(name, { ...ONE_TO_ONE, ...options })).toThrow(status(code, text));
});
