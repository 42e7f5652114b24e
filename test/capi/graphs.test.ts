// What libtensorflow cannot be the oracle for: misuse, size, memory, and gradients that it does not have.
import { readFileSync } from "node:fs";
import * as tf from "eagerflow";
import * as capi from "eagerflow/capi";
import { beforeAll, expect, test, vi } from "vitest";
import { makeKit } from "./kit/index.mjs";

const c = { ...capi };
const h = makeKit(c);
const { s } = h;

beforeAll(() => tf.init({ device: "CPU", threads: 1 }));

function gradient(graph, y, x) {
  const out = [null];
  c.TF_AddGradients(graph, [y], 1, [x], 1, null, s, out);
  expect(c.TF_Message(s)).toBe("");
  return out[0];
}

test("the example prints what its C original does", async () => {
  const printed = vi.spyOn(console, "log").mockImplementation(() => {});
  await import("../../examples/c-api/fit.mjs");
  const lines = printed.mock.calls.map(([line]) => `${line}\n`);
  printed.mockRestore();
  expect(lines.join("")).toBe(readFileSync(new URL("../../examples/c-api/fit.txt", import.meta.url), "utf8"));
});

test("a deleted object, a second deletion and the wrong kind each name the function, and harm nothing", async () => {
  const [g, other] = [c.TF_NewGraph(), c.TF_NewGraph()];
  const [x, foreign] = [h.constant(g, "x", 2), h.constant(other, "x", 3)];
  const session = await h.session(g);
  expect(h.node(g, "Neg", "y", [foreign])).toBeNull();
  expect(c.TF_Message(s)).toMatch(/another graph/);
  expect(await h.fetch(session, [foreign])).toBe("INVALID_ARGUMENT");
  c.TF_DeleteGraph(other);
  expect(() => c.TF_DeleteGraph(other)).toThrow(/^TF_DeleteGraph: .*deleted/);
  expect(() => c.TF_OperationName(foreign.oper)).toThrow(/^TF_OperationName: .*deleted/);
  expect(() => c.TF_NewOperation(session, "Neg", "y")).toThrow(/^TF_NewOperation: .*TF_Graph.*TF_Session/);
  const desc = c.TF_NewOperation(g, "Neg", "y");
  expect(() => c.TF_AddInput(desc, x.oper)).toThrow(/^TF_AddInput: /);
  c.TF_AddInput(desc, x);
  const y = { oper: c.TF_FinishOperation(desc, s), index: 0 };
  expect(() => c.TF_FinishOperation(desc, s)).toThrow(/^TF_FinishOperation: .*deleted/);
  const params = c.TF_NewWhile(g, [x], 1, s);
  c.TF_AbortWhile(params);
  expect(() => c.TF_FinishWhile(params, s, [null])).toThrow(/^TF_FinishWhile: .*deleted/);
  expect(await h.fetch(session, [y])).toBe("FLOAT[]{-2}");
  c.TF_DeleteSession(session, s);
  expect(() => c.TF_DeleteSession(session, s)).toThrow(/^TF_DeleteSession: .*deleted/);
  await expect(h.fetch(session, [y])).rejects.toThrow(/^TF_SessionRun: .*deleted/);
});

test("gradients pass through loops, calls and other gradients", async () => {
  const g = c.TF_NewGraph();
  const x = h.placeholder(g, "x", []);
  const params = c.TF_NewWhile(g, [x], 1, s);
  const { cond_graph: cond, body_graph: body } = params;
  params.cond_output = h.node(cond, "Less", "less", [params.cond_inputs[0], h.constant(cond, "limit", 20)]);
  params.body_outputs[0] = h.node(body, "Square", "square", params.body_inputs);
  params.name = "loop";
  const outputs = [null];
  c.TF_FinishWhile(params, s, outputs);
  const cube = h.func("cube", [c.TF_FLOAT], (inner, a) => [
    h.node(inner, "Mul", "y", [a, h.node(inner, "Square", "aa", [a])]),
  ]);
  c.TF_GraphCopyFunction(g, cube, null, s);
  const slope = gradient(g, h.node(g, "cube", "call", [x]), x);
  const fetches = [outputs[0], gradient(g, outputs[0], x), slope, gradient(g, slope, x)];
  // x^8, 8 x^7, 3 x^2 and 6 x.
  expect(await h.fetch(await h.session(g), fetches, [[x, h.tensor(2)]])).toBe(
    "FLOAT[]{256} FLOAT[]{1024} FLOAT[]{12} FLOAT[]{12}",
  );
});

test("a loop whose body gives a constant ends", async () => {
  const g = c.TF_NewGraph();
  const params = c.TF_NewWhile(g, [h.constant(g, "go", true, c.TF_BOOL)], 1, s);
  params.cond_output = params.cond_inputs[0];
  params.body_outputs[0] = h.constant(params.body_graph, "stop", false, c.TF_BOOL);
  params.name = "loop";
  const outputs = [null];
  c.TF_FinishWhile(params, s, outputs);
  expect(await h.fetch(await h.session(g), outputs)).toBe("BOOL[]{0}");
});

test("a chain of 50,000 nodes is built, imported and run, and a second run compiles nothing and leaks nothing", async () => {
  const [g, copy] = [c.TF_NewGraph(), c.TF_NewGraph()];
  const one = h.constant(g, "one", 1);
  let last = h.placeholder(g, "x", [2]);
  for (let count = 1; count <= 50_000; count++) last = h.node(g, "AddV2", `n${count}`, [last, one]);
  c.TF_GraphImportGraphDef(
    copy,
    h.buffer(h.written((b) => c.TF_GraphToGraphDef(g, b, s))),
    c.TF_NewImportGraphDefOptions(),
    s,
  );
  const session = await h.session(copy);
  const run = () => h.fetch(session, [h.find(copy, "n50000")], [[h.find(copy, "x"), h.tensor([1, 2])]]);
  expect(await run()).toBe("FLOAT[2]{50001 50002}");
  const state = () => [tf.statistics().plansCompiled, tf.memory().numTensors];
  const before = state();
  expect(await run()).toBe("FLOAT[2]{50001 50002}");
  expect(state()).toEqual(before);
});

test("closing a session cancels a run that waits", async () => {
  const g = c.TF_NewGraph();
  const types = { component_types: { types: [c.TF_FLOAT] } };
  const dequeue = h.node(g, "QueueDequeueV2", "dequeue", [h.node(g, "FIFOQueueV2", "queue", [], types)], types);
  const session = await h.session(g);
  const waiting = h.fetch(session, [dequeue]);
  await c.TF_CloseSession(session, c.TF_NewStatus());
  expect(await waiting).toBe("CANCELLED");
});

test("the TypeScript API calls a context's functions, and a tape sees inside them", async () => {
  const context = await h.context();
  c.TFE_ContextAddFunction(
    context,
    h.func("square", [c.TF_FLOAT], (g, x) => [h.node(g, "Square", "y", [x])]),
    s,
  );
  const slope = tf.grad((x) => context.op("square").input(x).execute()[0])(tf.tensor([3, 4]));
  expect(await slope.array()).toEqual([6, 8]);
});
