import * as tf from "eagerflow";
import { registerGraphOptimizer } from "eagerflow/extend";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { devices, useDevice } from "../support/index.ts";
import { DOUBLING_LOOP, loadNodes } from "./graph-defs.ts";

const negToAbs = { optimize: ({ nodes }) => nodes.map((each) => (each.op === "Neg" ? { ...each, op: "Abs" } : each)) };

describe.each(devices)("%s", (device) => {
  beforeEach(() => useDevice(device));

  test("it rewrites a traced function once, until it is disposed; gradients are the original's", async () => {
    const f = tf.function((x) => x.neg().mul(2));
    const x = tf.tensor([1, -2]);
    const optimize = vi.fn(negToAbs.optimize);
    {
      using _ = registerGraphOptimizer({ optimize });
      expect([await f(x).array(), await f(x).array()].flat()).toEqual([2, 4, 2, 4]);
      expect(
        await tf
          .grad((y) => f(y).sum())(x)
          .array(),
      ).toEqual([-2, -2]);
    }
    expect(await f(x).array()).toEqual([-2, 4]);
    const [[graph], ...others] = optimize.mock.calls;
    expect([graph.typeOf("Neg"), [...graph.preserved], others]).toMatchObject([
      { dtype: "float32", shape: [2] },
      ["input", "Mul"],
      [],
    ]);
  });

  test("new nodes take their attrs from their inputs, and effects keep their order", async () => {
    const total = tf.variable(tf.scalar(0));
    const f = tf.function((x) => total.assignAdd(x.square()) && total.add(0));
    const cubed = ({ name, inputs }) => [
      { name: "squared", op: "Mul", inputs: [inputs[0], inputs[0]] },
      { name, op: "Mul", inputs: ["squared", inputs[0]] },
    ];
    using _ = registerGraphOptimizer({
      optimize: ({ nodes }) => nodes.flatMap((each) => (each.op === "Square" ? cubed(each) : each)),
    });
    expect([await f(tf.scalar(2)).array(), await f(tf.scalar(3)).array()]).toEqual([8, 35]);
  });

  test("it sees through the calls of a SavedModel", async () => {
    const signature = { fn: ({ x }) => ({ y: x.neg() }), inputs: { x: { shape: [], dtype: "float32" } } };
    await tf.saveSavedModel(`ram://optimised/${device}`, { signatures: { serving_default: signature } });
    using model = await tf.loadSavedModel(`ram://optimised/${device}`);
    using _ = registerGraphOptimizer(negToAbs);
    expect(await model.signatures.serving_default({ x: 3 }).y.array()).toBe(3);
  });

  test("it can rewrite inside a TensorFlow 1 loop", async () => {
    using graph = await loadNodes(DOUBLING_LOOP);
    using _ = registerGraphOptimizer({
      optimize: ({ nodes }) => nodes.map((each) => (each.op === "AddV2" ? { ...each, op: "Mul" } : each)),
    });
    const [y] = await graph.run({ x: 3 }, ["y"]);
    expect(await y.array()).toBe(81);
  });

  test.each([
    ["throws", () => JSON.parse("{"), "JSON"],
    ["drops a result", ({ nodes }) => nodes.slice(0, 1), "no tensor Neg:0"],
    ["names no op", ({ nodes }) => [nodes[0], { ...nodes[1], op: "Nope" }], "No op is named Nope"],
    ["changes a dtype", ({ nodes }) => [nodes[0], { ...nodes[1], op: "IsNan" }], "must stay float32"],
  ])("one that %s is left out, with a warning", async (_, optimize, text) => {
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    using _registration = registerGraphOptimizer({ optimize });
    expect(
      await tf
        .function((x) => x.neg())(tf.scalar(1))
        .array(),
    ).toBe(-1);
    expect(warn.mock.calls.map(String)).toEqual([expect.stringContaining(text)]);
    warn.mockRestore();
  });

  test("one for the GPU runs only where there is one", async () => {
    using _ = registerGraphOptimizer({ ...negToAbs, deviceType: "GPU" });
    expect(
      await tf
        .function((x) => x.neg())(tf.scalar(1))
        .array(),
    ).toBe(device === "GPU" ? 1 : -1);
  });
});
