// What libtensorflow cannot be the oracle for: exceptions, misuse, ES modules, the console, and the GPU.
import * as tf from "eagerflow";
import * as c from "eagerflow/capi";
import { cancellable, loadLibrary, readMetrics, registerGradient, registerKernel } from "eagerflow/extend";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { leaked, NOTHING } from "../graph/leaks.ts";
import { scratchFolders } from "../models/folders.ts";
import { devices, status, useDevice } from "../support/index.ts";
import { makeKit } from "./kit/index.mjs";

const h = makeKit({ ...c }, scratchFolders()());
const { s } = h;
const broken = () => JSON.parse("{");
const ONE_TO_ONE = { inputs: ["x: float"], outputs: ["y: float"] };
let opCount = 0;

/** Defines an op of a new name, with one kernel, and gives a function that runs it through the TypeScript API. */
function define(compute, { isAsync = false, create = null, destroy = null, device = "CPU", ...signature } = {}) {
  const name = `Extension${++opCount}`;
  h.defineOp(name, { ...ONE_TO_ONE, ...signature });
  const make = isAsync ? c.TF_NewAsyncKernelBuilder : c.TF_NewKernelBuilder;
  c.TF_RegisterKernelBuilder(name, make(name, device, create, compute, destroy), s);
  const run = (...inputs) => inputs.reduce((op, input) => op.input(input), tf.currentContext().op(name)).execute()[0];
  return Object.assign(run, { op: name });
}

function double(_, ctx) {
  const x = h.kernelInput(ctx, 0);
  const doubled = Float32Array.from(h.values(x), (value) => 2 * value);
  h.kernelOutput(ctx, 0, h.dimsOf(x), doubled);
}

const silenced = (method) => vi.spyOn(console, method).mockImplementation(() => {});
afterEach(() => vi.restoreAllMocks());

describe.each(devices)("%s", (device) => {
  beforeEach(() => useDevice(device));

  test("a C op takes a gradient and a shader from TypeScript, and is traced with its shapes", async () => {
    const shapeFn = (ctx, result) => {
      const shape = c.TF_NewShapeHandle();
      c.TF_ShapeInferenceContextGetInput(ctx, 0, shape, result);
      c.TF_ShapeInferenceContextSetOutput(ctx, 0, shape, result);
    };
    const twice = define(double, { shapeFn });
    registerGradient(twice.op, (dy) => ({ x: () => twice(dy) }));
    const f = tf.function((x) => twice(x).reshape([1, twice(x).shape[0]]));
    const x = tf.tensor([1, 2]).add(1);
    expect([
      await f(x).array(),
      await tf
        .grad((y) => f(y).sum())(x)
        .array(),
    ]).toEqual([[[4, 6]], [2, 2]]);
    expect(await leaked(() => [twice(x.neg())])).toEqual(NOTHING);
    registerKernel(twice.op, { wgsl: "fn element(i: u32) { y[i] = 3 * x[i]; }" });
    expect(await twice(x).array()).toEqual(device === "GPU" ? [6, 9] : [4, 6]);
  });

  test("an asynchronous kernel holds its variable until it is done, and earlier reads stay", async () => {
    const later = (_, ctx, done) =>
      void setTimeout(() => {
        const tensor = [null];
        c.TF_GetInputTensorFromVariable(ctx, 0, false, false, false, null, tensor, s);
        h.store(tensor[0], Float32Array.of(10 * h.values(tensor[0])[0]));
        c.TF_RunAsyncOpKernelDoneCallback(done);
        expect(() => c.TF_RunAsyncOpKernelDoneCallback(done)).toThrow(/TF_RunAsyncOpKernelDoneCallback: .* deleted/);
      });
    const scale = define(later, { isAsync: true, device, inputs: ["v: resource"], outputs: [] });
    const v = tf.variable(tf.fill([20_000], 1));
    const before = v.add(0);
    scale(v);
    v.assignAdd(tf.fill([20_000], 1));
    expect([...(await v.data()).slice(0, 2), (await before.data())[0]]).toEqual([11, 2, 1]);
  });

  test("deferred work keeps an op from finishing", async () => {
    const deferring = define((_, ctx) => {
      c.TF_IncNumDeferredOps(ctx);
      setTimeout(() => {
        double(null, ctx);
        c.TF_DecNumDeferredOps(ctx);
      });
    });
    expect(await deferring(tf.scalar(4)).array()).toBe(8);
  });

  test.each([
    ["create_func", () => define(double, { create: broken })],
    ["compute_func", () => define(broken)],
    ["an asynchronous compute_func", () => define(async () => broken(), { isAsync: true })],
    ["a shape function", () => tf.function(define(double, { shapeFn: broken }))],
  ])("an exception in %s becomes a status", async (_, make) => {
    await expect((async () => make()(tf.scalar(1)).data())()).rejects.toEqual(status("UNKNOWN", "JSON"));
    expect(await define(double)(tf.scalar(1)).array()).toBe(2);
  });

  test("a manager stops an op that waits, and through its signal an endless loop", async () => {
    const spin = tf.function(
      (x) =>
        tf.whileLoop(
          (y) => y.greater(-1),
          (y) => [y.abs()],
          [x],
        )[0],
    );
    const endless = define((_, ctx) => double(null, ctx), { isAsync: true });
    registerKernel(endless.op, { priority: 1, cpu: () => new Promise(() => {}) });
    const manager = c.TFE_NewCancellationManager();
    const op = c.TFE_NewOp(tf.currentContext(), endless.op, s);
    const outputs = [null];
    c.TFE_OpAddInput(op, tf.scalar(1), s);
    c.TFE_OpSetCancellationManager(op, manager, s);
    c.TFE_Execute(op, outputs, [1], s);
    const spinning = cancellable(manager.manager.signal, () => spin(tf.scalar(1)));
    setTimeout(() => c.TFE_CancellationManagerStartCancel(manager));
    expect([await h.read(outputs[0]), await h.read(spinning)]).toEqual(["CANCELLED", "CANCELLED"]);
  });
});

test("deleting a manager spares an op that would have ended in C", async () => {
  const context = await useDevice("CPU");
  const finishLater = (_, ctx, done) =>
    void setTimeout(() => {
      double(null, ctx);
      c.TF_RunAsyncOpKernelDoneCallback(done);
    });
  const op = c.TFE_NewOp(context, define(finishLater, { isAsync: true }).op, s);
  const manager = c.TFE_NewCancellationManager();
  c.TFE_OpAddInput(op, tf.scalar(1), s);
  c.TFE_OpSetCancellationManager(op, manager, s);
  const [result] = h.execute(op);
  c.TFE_DeleteCancellationManager(manager);
  expect(await result.array()).toBe(2);
});

test("a kernel's state and its plugin resources go with the context, although one deletion throws", async () => {
  const context = await useDevice("CPU").then(tf.currentContext);
  const [warn, deleted] = [silenced("warn"), []];
  const compute = (_, ctx) => {
    c.TF_CreatePluginResource(ctx, "", "first", 1, broken, s);
    c.TF_CreatePluginResource(ctx, "", "second", 2, (resource) => deleted.push(resource), s);
    double(null, ctx);
  };
  define(compute, { create: () => "state", destroy: (state) => deleted.push(state) })(tf.scalar(1));
  context.dispose();
  expect([deleted, warn.mock.calls.length]).toEqual([["state", 2], 1]);
});

test("misuse throws, names the function, and changes nothing", async () => {
  await useDevice("CPU");
  let kept: c.TF_OpKernelContext;
  define((_, ctx) => {
    kept = ctx;
    double(null, ctx);
  })(tf.scalar(1));
  const builder = c.TF_NewOpDefinitionBuilder("RegisteredOnce");
  c.TF_RegisterOpDefinition(builder, s);
  const counter = c.TFE_MonitoringNewCounter1("/misuse/counter", s, "", "label");
  const cell = c.TFE_MonitoringGetCellCounter1(counter, "a");
  const gone = c.TFE_MonitoringNewIntGauge0("/misuse/gone", s, "");
  const goneCell = c.TFE_MonitoringGetCellIntGauge0(gone);
  c.TFE_MonitoringDeleteIntGauge0(gone);
  const lists = [c.TF_NewShapeAndTypeList(1), null];
  c.TF_DeleteShapeAndTypeListArray(lists, 2);
  c.TFE_MonitoringCounterCellIncrementBy(cell, 2n ** 60n);
  const misuses = {
    TF_NumInputs: [kept],
    TF_AssignVariable: [builder, 0, 1, false, null, s],
    TF_DeleteOpDefinitionBuilder: [builder],
    TF_RegisterKernelBuilder: ["name", builder, s],
    TF_NewKernelBuilder: ["Op", "CPU", null, null, null],
    TF_DeleteShapeAndTypeList: [lists[0]],
    TFE_MonitoringDeleteCounter0: [counter],
    TFE_MonitoringDeleteIntGauge0: [gone],
    TFE_MonitoringIntGaugeCellSet: [cell, 1],
    TFE_MonitoringIntGaugeCellValue: [goneCell],
    TFE_MonitoringGetCellCounter1: [counter],
    TFE_CancellationManagerStartCancel: [counter],
    TF_StringStreamNext: [null, [null]],
    TF_GetTempFileName: ["/../name"],
    TF_InitMain: [null, [0], [[]]],
  };
  for (const [name, args] of Object.entries(misuses)) {
    expect(() => ({ ...c })[name](...args)).toThrow(status("INVALID_ARGUMENT", `${name}: `));
  }
  const names = readMetrics().map(({ name, cells }) => [name, cells]);
  expect(names).toEqual([["/misuse/counter", [{ labels: { label: "a" }, value: 2n ** 60n }]]]);
  expect(c.TFE_MonitoringCounterCellValue(cell)).toBe(2n ** 60n);

  const file = [null];
  await c.TF_NewWritableFile("ram://closed-twice", file, s);
  await c.TF_CloseWritableFile(file[0], s);
  await expect(c.TF_CloseWritableFile(file[0], s)).rejects.toThrow(/TF_CloseWritableFile: .* deleted/);
});

test.each([
  ["lower", {}, "INVALID_ARGUMENT"],
  ["MatMul", {}, "ALREADY_EXISTS"],
  ["BadSpec", { inputs: ["x float"] }, "INVALID_ARGUMENT"],
  ["BadSpec", { inputs: ["x: T"] }, "INVALID_ARGUMENT"],
  ["BadSpec", { inputs: ["x: float", "x: float"] }, "INVALID_ARGUMENT"],
  ["BadSpec", { attrs: ["n: int = 1.5"] }, "INVALID_ARGUMENT"],
  ["BadSpec", { attrs: ["n: int >= 2 = 1"] }, "INVALID_ARGUMENT"],
  ["BadSpec", { attrs: ["mode: {'a'} = 'b'"] }, "INVALID_ARGUMENT"],
  ["BadSpec", { attrs: ["T: {floot}"] }, "INVALID_ARGUMENT"],
])("the definition of %s with %j, which would abort libtensorflow, is a status", (name, specs, code) => {
  expect(() => h.defineOp(name, specs)).toThrow(code);
});

describe("libraries", () => {
  test("one lists its own ops, and its entry point runs once", async () => {
    await useDevice("CPU");
    const TF_InitKernel = vi.fn(() => define(double));
    const path = h.plugin({ TF_InitKernel, answer: 42 });
    const libraries = [await c.TF_LoadLibrary(path, s), await c.TF_LoadPluggableDeviceLibrary(path, s)];
    for (const library of libraries)
      expect(h.texts(c.TF_GetOpList(library).data, 1, 1)).toEqual([`Extension${opCount}`]);
    c.TF_DeleteLibraryHandle(libraries[0]);
    expect(TF_InitKernel.mock.results.map(({ value }) => value(tf.scalar(2)).arraySync())).toEqual([4]);

    const shared = await c.TF_LoadSharedLibrary(path, s);
    expect(c.TF_GetSymbolFromLibrary(shared, "answer", s)).toBe(42);
    expect([c.TF_GetSymbolFromLibrary(shared, "absent", s), h.code()]).toEqual([null, "NOT_FOUND"]);
  });

  test("one that defines ops as it loads needs no entry point", async () => {
    globalThis.defineWhileLoading = () => define(double);
    h.writeFile(`${h.tmp}/a b.mjs`, "defineWhileLoading();");
    expect((await loadLibrary(`${h.tmp}/a b.mjs`)).ops).toEqual([`Extension${opCount}`]);
  });

  test.each([
    ["no entry point", { other: 1 }, "NOT_FOUND"],
    ["an entry point that throws", { TF_InitKernel: broken }, "UNKNOWN"],
    ["an optimiser that is not filled in", { TF_InitGraph() {} }, "FAILED_PRECONDITION"],
  ])("a device library with %s is refused", async (_, exports, code) => {
    expect([await c.TF_LoadPluggableDeviceLibrary(h.plugin(exports), s), h.code()]).toEqual([null, code]);
  });

  test("a file system's operations may wait or throw, and serve the TypeScript API", async () => {
    const files = new Map();
    const open = (isNew) => async (_, path, file) => {
      if (isNew) files.set(path, []);
      file.plugin_file = files.get(path);
    };
    const tables = {
      scheme: "slow",
      filesystem_ops: {
        init() {},
        cleanup() {},
        new_writable_file: open(true),
        new_appendable_file: open(false),
        new_random_access_file: open(false),
        delete_file: broken,
      },
      writable_file_ops: {
        cleanup() {},
        close() {},
        append: async (file, bytes) => void file.plugin_file.push(...bytes),
      },
      random_access_file_ops: {
        cleanup() {},
        async read(file, offset, n, buffer, result) {
          const bytes = file.plugin_file.slice(Number(offset), Number(offset) + n);
          buffer.set(bytes);
          if (bytes.length < n) c.TF_SetStatus(result, c.TF_OUT_OF_RANGE, "the end");
          return bytes.length;
        },
      },
    };
    const TF_InitPlugin = (info) => Object.assign(info, { num_schemes: 1, ops: [tables] });
    await c.TF_RegisterFilesystemPlugin(h.plugin({ TF_InitPlugin }), s);
    await tf.io.writeFile("slow:///notes", "one");
    const file = await tf.io.openForWriting("slow:///notes", { append: true });
    await file.append(" two");
    await file.close();
    expect(await tf.io.readText("slow:///notes")).toBe("one two");
    await c.TF_DeleteFile("slow:///notes", s);
    expect([c.TF_Message(s), h.code()]).toEqual([expect.stringContaining("JSON"), "UNKNOWN"]);
  });
});

test("logs are formatted as by printf, and go to the console by level", () => {
  const [info, error, debug] = ["info", "error", "debug"].map(silenced);
  c.TF_Log(
    c.TF_INFO,
    "%s|%5.2s|%-4d|%+05d|%#x|%llu|%8.3f|%G|%c|%*d|100%%",
    "%s",
    "abc",
    7,
    42,
    255,
    -1n,
    -2.34567,
    1e-10,
    65,
    3,
    1,
  );
  expect(info.mock.calls).toEqual([["%s", "%s|   ab|7   |+0042|0xff|18446744073709551615|  -2.346|1E-10|A|  1|100%"]]);
  expect(() => c.TF_Log(c.TF_FATAL, "no %s", "way")).toThrow("no way");
  expect(error).toHaveBeenCalledOnce();
  c.TF_VLog(1, "hidden");
  vi.stubEnv("TF_CPP_MAX_VLOG_LEVEL", "1");
  c.TF_VLog(1, "shown");
  c.TF_DVLog(1, "shown too");
  c.TF_DVLog(2, "hidden");
  expect(debug.mock.calls.map(([, message]) => message)).toEqual(["shown", "shown too"]);
});

test("TF_InitMain leaves the arguments, and a log listener takes what PrintV2 prints", () => {
  const [argc, argv, heard, warn] = [[1], [["program"]], [], silenced("warn")];
  c.TF_InitMain("usage", argc, argv);
  c.TF_RegisterLogListener((message) => heard.push(message));
  tf.raw.PrintV2({ input: "hello" });
  expect([argc, argv, heard, warn.mock.calls]).toEqual([[1], [["program"]], ["hello\n"], []]);
});
