// Small graphs that stand for a great deal, and names that try to be more than names.
import { fromBinary, fromJson, toBinary } from "@bufbuild/protobuf";
import { GraphDefSchema } from "@eagerflow/core/formats";
import * as tf from "eagerflow";
import { cancellable } from "eagerflow/extend";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { SavedModelSchema } from "../../packages/core/src/formats/protobuf/generated/saved_model_pb.ts";
import { DOUBLING_LOOP } from "../extend/graph-defs.ts";
import { FOLDER, filesIn, install } from "../fuzz/parsers/files.ts";
import { DENSE, WEIGHTS } from "../models/dense-model.ts";
import { constant, FLOAT, INT32, node, placeholder, STRING, text } from "../models/nodes.ts";
import { devices, hasGpu, hostGpu, status, useDevice } from "../support/index.ts";

const T = { T: FLOAT };
const ONE_FLOAT = { list: { type: ["DT_FLOAT"] } };

async function load(nodes, functions = []) {
  const definition = { node: nodes, library: { function: functions }, versions: { producer: 2129 } };
  await install([["graph.pb", toBinary(GraphDefSchema, fromJson(GraphDefSchema, definition))]]);
  return tf.loadGraphDef(FOLDER);
}

async function run(nodes, functions, x = 1) {
  using graph = await load([placeholder("x"), ...nodes], functions);
  const [y] = await graph.run({ x: tf.tensor(x).to(tf.currentContext().defaultDevice) }, ["y"]);
  return await y.array();
}

/** A function from `x` to `y`, which is the output `out` of its node `y`. */
function unary(name, nodeDef, out = "y") {
  const [inputArg, outputArg] = ["x", "y"].map((each) => [{ name: each, type: "DT_FLOAT" }]);
  return { signature: { name, inputArg, outputArg }, nodeDef, ret: { y: `y:${out}:0` } };
}

const SAME = unary("same", [node("y", "Identity", ["x"], T)]);

/** `f0` calls `f1` and so on. The last is the identity. */
function chain(length, bodyFor = (next) => [node("y", next, ["x"])]) {
  return [
    ...Array.from({ length }, (_, at) => unary(`f${at}`, bodyFor(at + 1 < length ? `f${at + 1}` : "same"))),
    SAME,
  ];
}

describe.each(devices)("on the %s", (device) => {
  beforeAll(() => useDevice(device));

  const branches = { then_branch: { func: { name: "down" } }, else_branch: { func: { name: "same" } } };
  const COUNTDOWN = [
    unary("down", [
      constant("one", FLOAT, [], [1]),
      node("less", "Sub", ["x", "one:output:0"], T),
      node("y", "If", ["less:z:0", "less:z:0"], { Tcond: FLOAT, Tin: ONE_FLOAT, Tout: ONE_FLOAT, ...branches }),
    ]),
    SAME,
  ];

  test("a recursive function may go 200 calls deep, and no deeper", async () => {
    const call = [node("y", "down", ["x"])];
    await expect(run(call, COUNTDOWN, -1)).rejects.toEqual(status("RESOURCE_EXHAUSTED", "more than 200 deep"));
    expect(await run(call, COUNTDOWN, 195)).toBe(0);
  });

  const lie = { dtype: FLOAT, value: constant("", INT32, [2], [1]).attr.value };
  const ints = { list: { type: ["DT_INT32"] } };
  const negate = { func: { name: "negate" } };
  const choice = { Tcond: FLOAT, Tin: ints, Tout: ONE_FLOAT, then_branch: negate, else_branch: negate };

  test.each([
    ["a constant", [node("c", "Const", [], lie), node("y", "AddV2", ["x", "c"], T)]],
    ["a branch's input", [constant("c", INT32, [2], [1]), node("y", "If", ["x", "c"], choice)]],
  ])("no kernel reads %s as the dtype that the file claims", async (_, nodes) => {
    const functions = [unary("negate", [node("y", "Neg", ["x"], T)])];
    await expect(run(nodes, functions)).rejects.toEqual(status("INVALID_ARGUMENT", "is int32, but must be float32"));
  });

  test("a function that only calls itself is refused", async () => {
    const call = [node("y", "f", ["x"])];
    await expect(run(call, [unary("f", call)])).rejects.toEqual(status("RESOURCE_EXHAUSTED", "more than 200 deep"));
  });
});

describe("declared sizes", () => {
  beforeAll(() => useDevice("CPU"));

  test("calls may nest 200 deep", async () => {
    expect(await run([node("y", "f0", ["x"])], chain(195))).toBe(1);
    await expect(load([placeholder("x")], chain(20_000))).rejects.toEqual(status("RESOURCE_EXHAUSTED", "200 deep"));
  });

  test("loops of TensorFlow 1 may nest as deep as calls, and no deeper", async () => {
    const nested = (depth) =>
      Array.from({ length: 2 * depth }, (_, at) => {
        const [name, input] = [at + 1 < 2 * depth ? `n${at + 1}` : "y", at === 0 ? "x" : `n${at}`];
        return at < depth
          ? node(name, "Enter", [input], { ...T, frame_name: { s: text(`f${at}`) } })
          : node(name, "Exit", [input], T);
      });
    expect(await run(nested(195))).toBe(1);
    await expect(run(nested(5000))).rejects.toEqual(status("RESOURCE_EXHAUSTED", "200 deep"));
  });

  test("a loop's body may be far longer than the stack is deep", async () => {
    const edge = (at) => (at === 0 ? "x" : `n${at}:output:0`);
    const links = Array.from({ length: 15_000 }, (_, at) => node(`n${at + 1}`, "Identity", [edge(at)], T));
    const functions = [
      unary("never", [constant("y", FLOAT, [], [0])], "output"),
      unary("long", [...links, node("y", "Identity", [edge(links.length)], T)]),
    ];
    const attrs = { T: ONE_FLOAT, cond: { func: { name: "never" } }, body: { func: { name: "long" } } };
    expect(await run([node("y", "While", ["x"], attrs)], functions)).toBe(1);
  });

  test("calls that double at each level are refused when the file is loaded", async () => {
    const twice = (next) => [node("half", next, ["x"]), node("y", next, ["half:y:0"])];
    await expect(load([placeholder("x")], chain(60, twice))).rejects.toEqual(status("RESOURCE_EXHAUSTED", "nodes"));
  });

  test.each([
    ["one constant", [constant("y", FLOAT, [2 ** 29], [1])]],
    ["strings", [constant("y", STRING, [2 ** 26], [text("a")])]],
    ["many constants", Array.from({ length: 500 }, (_, at) => constant(`c${at}`, FLOAT, [2 ** 26], [1]))],
  ])("values that are repeated past 1 GiB are refused: %s", async (_, nodes) => {
    await expect(load(nodes)).rejects.toEqual(status("RESOURCE_EXHAUSTED", "repeat a value"));
  });

  test.each(["-1", "2000000000"])("a list of %s inputs is refused", async (count) => {
    const sum = node("y", "AddN", ["x"], { ...T, N: { i: count } });
    await expect(run([sum])).rejects.toEqual(status("INVALID_ARGUMENT", "attr N"));
  });

  test("an attr that is too large for its op is refused", async () => {
    const gather = node("y", "GatherV2", ["x", "zero", "zero"], {
      Tparams: FLOAT,
      Tindices: INT32,
      Taxis: INT32,
      batch_dims: { i: `${2n ** 62n}` },
    });
    await expect(run([constant("zero", INT32, [], [0]), gather])).rejects.toEqual(status("INVALID_ARGUMENT", "2^53"));
    const window = { ksize: [1, 2 ** 40, 1, 1], strides: [1, 1, 1, 1], padding: "SAME" };
    expect(() => tf.raw.MaxPool({ input: tf.ones([1, 2, 2, 1]), ...window })).toThrow(
      status("INVALID_ARGUMENT", "2^31"),
    );
  });

  test("a node with neither its input nor that input's dtype is refused", async () => {
    await expect(run([node("y", "Identity")])).rejects.toEqual(status("NOT_FOUND", "attr T is not set"));
  });

  test("a rank past 254 is refused", async () => {
    await expect(run([constant("y", FLOAT, new Array(255).fill(1), [1])])).rejects.toEqual(
      status("INVALID_ARGUMENT", "254"),
    );
  });

  test("messages that nest more than 100 deep are refused", async () => {
    const graph = fromJson(GraphDefSchema, { node: [node("y", "NoOp", [], { f: { func: {} } })] });
    const level = structuredClone(graph.node[0].attr.f);
    for (let inner = graph.node[0].attr.f, depth = 0; depth < 200; depth++) {
      inner = inner.value.value.attr.f = structuredClone(level);
    }
    await install([["graph.pb", toBinary(GraphDefSchema, graph)]]);
    await expect(tf.loadGraphDef(FOLDER)).rejects.toEqual(status("DATA_LOSS"));
  });
});

describe("an endless loop", () => {
  const ENDLESS = DOUBLING_LOOP.with(0, constant("x", FLOAT, [], [0]));

  test("in a run stops at its signal", async () => {
    using graph = await load(ENDLESS);
    const result = cancellable(AbortSignal.timeout(20), () => graph.run({}, ["y"]));
    await expect(result).rejects.toEqual(status("DEADLINE_EXCEEDED"));
  });

  test("in a SavedModel's init op stops at the load's signal", async () => {
    const metaGraph = {
      graphDef: { node: ENDLESS },
      collectionDef: { legacy_init_op: { nodeList: { value: ["y"] } } },
    };
    await install([
      ["saved_model.pb", toBinary(SavedModelSchema, fromJson(SavedModelSchema, { metaGraphs: [metaGraph] }))],
    ]);
    const loading = tf.loadSavedModel(FOLDER, { signal: AbortSignal.timeout(500) });
    await expect(loading).rejects.toEqual(status("DEADLINE_EXCEEDED"));
  });

  test("in model.json's initializer does too", async () => {
    const weights = ["x", "k"].map((name) => ({ name, shape: [], dtype: "float32" }));
    const model = {
      modelTopology: { node: [placeholder("x")] },
      modelInitializer: { node: ENDLESS },
      weightsManifest: [{ paths: ["w"], weights }],
    };
    await install(
      Object.entries({ "model.json": JSON.stringify(model), w: new Uint8Array(Float32Array.of(0, 9).buffer) }),
    );
    const loading = tf.loadGraphModel(FOLDER, { signal: AbortSignal.timeout(500) });
    await expect(loading).rejects.toEqual(status("DEADLINE_EXCEEDED"));
  });
});

describe("model.json", () => {
  async function loadWith(change, encode = JSON.stringify) {
    const weights = WEIGHTS.map(({ data: _, ...entry }) => entry);
    const model = structuredClone({ modelTopology: { node: DENSE }, weightsManifest: [{ paths: ["w"], weights }] });
    change(model, model.weightsManifest[0]);
    const bytes = Uint8Array.from(WEIGHTS.flatMap(({ data }) => [...new Uint8Array(data.buffer)]));
    await install(Object.entries({ "model.json": encode(model), w: bytes }));
    return tf.loadGraphModel(FOLDER);
  }

  test.each([
    ["lists a file twice", (_, group) => group.paths.push("./w")],
    ["needs a modelTopology", (_, group) => group.paths.push({ toString: 1 })],
    ["needs a modelTopology", (_, group) => Object.assign(group.weights[0], { name: { toString: 1 } })],
    ["needs a modelTopology", (_, group) => Object.assign(group, { weights: { every: 1 } })],
    ["cannot be quantized", (_, group) => Object.assign(group.weights[0], { dtype: "string" })],
    ["no valid shape", (_, group) => Object.assign(group.weights[3], { shape: new Array(255).fill(1) })],
    ["its constant is string", (model) => Object.assign(model.modelTopology.node[1].attr, { dtype: STRING })],
    ["objects with names", (model) => Object.assign(model, { initializerSignature: { outputs: { a: null } } })],
  ])("is refused with: %s", async (message, change) => {
    await expect(loadWith(change)).rejects.toEqual(status("INVALID_ARGUMENT", message));
  });

  test("with a slip in its syntax says where that is", async () => {
    const encode = (model) => JSON.stringify(model).replace(/}$/, ",}");
    await expect(loadWith(() => undefined, encode)).rejects.toEqual(status("DATA_LOSS", "at position"));
  });

  test("may have a byte order mark and Windows' line ends", async () => {
    const encode = (model) => `\ufeff${JSON.stringify(model, null, 2).replaceAll("\n", "\r\n")}`;
    using model = await loadWith(() => undefined, encode);
    expect(model.outputNodes).toEqual(["best"]);
  });
});

describe("names", () => {
  test.each(["../../outside.txt", "sub/../../../outside.txt"])("the asset %s is not read", async (filename) => {
    const files = filesIn("models/made/text-classifier");
    const model = fromBinary(SavedModelSchema, files.get("saved_model.pb"));
    model.metaGraphs[0].assetFileDef[0].filename = filename;
    await install([...files, ["saved_model.pb", toBinary(SavedModelSchema, model)]]);
    await tf.io.writeFile("ram://outside.txt", files.get("assets/vocabulary.txt"));
    await expect(tf.loadSavedModel(FOLDER)).rejects.toEqual(status("PERMISSION_DENIED"));
  });

  test("__proto__ is an ordinary name for a node, an attr and a function", async () => {
    const attrs = JSON.parse('{"T": {"type": "DT_FLOAT"}, "__proto__": {"func": {"name": "polluted"}}}');
    const nodes = [node("__proto__", "Neg", ["x"], attrs), node("y", "__proto__", ["__proto__"])];
    expect(await run(nodes, [unary("__proto__", SAME.nodeDef)])).toBe(-1);
    expect(Object.keys(Object.prototype)).toEqual([]);
  });

  test.skipIf(!hasGpu)("none reaches a shader", async () => {
    const device = await (await (await hostGpu()).requestAdapter()).requestDevice();
    const compile = vi.spyOn(device, "createShaderModule");
    await tf.init({ gpu: device });
    const name = "FROM_THE_FILE */ }";
    const attrs = { ...T, message: { s: text(name) }, _note: { s: text(name) } };
    const body = [node(name, "Tanh", ["x"], attrs), node("y", "CheckNumerics", [`${name}:y:0`], attrs)];
    await run([node("y", name, ["x"])], [unary(name, body)], [1, 2, 3]);
    const shaders = compile.mock.calls.map(([{ code }]) => code);
    expect(shaders).not.toEqual([]);
    expect(shaders.join()).not.toContain("FROM_THE_FILE");
  });
});
