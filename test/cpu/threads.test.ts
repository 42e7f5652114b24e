import { spawnSync } from "node:child_process";
import { Scalar } from "@eagerflow/core/ir";
import { afterEach, expect, test, vi } from "vitest";
import { CONTROL } from "../../packages/kernels-cpu/src/threads/protocol.ts";
import { convolution, type Drawing, matMul, reduceAxes, rows } from "../ir/kernels.ts";
import { Sketch } from "../ir/sketch.ts";
import { expectAsInterpreted, openBackend } from "./compare.ts";

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
});

test("the count may change at any time, and the last call wins", async () => {
  const backend = await openBackend(4);
  expect(backend.description).toMatch(/4 threads$/);
  for (const counts of [[1], [2, 5, 3], [0], [Number.NaN], [2]]) {
    await Promise.all(counts.map((count) => backend.setThreads(count)));
    expect(backend.description).toContain(` ${counts.at(-1) || 1} thread`);
    await expectAsInterpreted([backend], matMul(1, 150, 100, 120));
  }
});

test.each([
  ["shared memory", () => vi.stubGlobal("crossOriginIsolated", false)],
  ["workers", () => vi.spyOn(process, "getBuiltinModule").mockReturnValue(undefined)],
])("a host without %s has one thread", async (_, remove) => {
  remove();
  const backend = await openBackend(4);
  expect(backend.description).toMatch(/1 thread$/);
  await expectAsInterpreted([backend], matMul(1, 150, 100, 120));
});

test.each<[string, Drawing]>([
  ["a total", reduceAxes([1_000_003], [0])],
  ["sums of columns", reduceAxes([3001, 301], [0])],
  ["rows", rows(301, 3001)],
  ["a product", matMul(1, 301, 1001, 301)],
  ["a convolution", convolution([2, 31, 33, 40], 50)],
])("rounding does not depend on the count: %s", async (_, drawing) => {
  const sketch = new Sketch();
  const body = drawing(sketch);
  for (const values of sketch.contents as Float32Array[]) values.set(values.map((_, at) => Math.sin(at)));
  const alone = await sketch.run(await openBackend(1), body);
  for (const threads of [2, 5]) {
    const backend = await openBackend(threads);
    for (let repeat = 0; repeat < 3; repeat++) {
      const [values] = (await sketch.run(backend, body)) as Float32Array[];
      expect(values.findIndex((value, at) => value !== alone[0][at])).toBe(-1);
    }
    await backend.setThreads(1);
  }
});

test("a worker that dies in a piece fails what depends on it, and nothing else", async () => {
  const backend = await openBackend(2);
  const sketch = new Sketch();
  const axes = sketch.axes(1 << 20);
  const value = sketch.read(axes, [1 << 20]).add(Scalar.of("float32", 1));
  const stores = [sketch.write(value, axes, [1 << 20], "float32", 0)];
  const program = backend.compile(sketch.kernel({ kind: "map", axes, rowAxes: [], stores }));
  const increment = (input: ReturnType<typeof backend.allocate>) => {
    const output = backend.allocate("float32", 1 << 20);
    backend.launch(program, [input, output], Uint32Array.from(sketch.words));
    return output;
  };
  const zeros = backend.upload("float32", new Float32Array(1 << 20));

  // To the caller, a dead worker is a piece that was claimed and never ends.
  const { store } = Atomics;
  const losing = vi
    .spyOn(Atomics, "store")
    .mockImplementation(((control: Int32Array, at: number, count: number) =>
      store(control, at, at === CONTROL.unclaimed ? count - 1 : count)) as typeof store);
  const lost = increment(zeros);
  losing.mockRestore();
  let now = 0;
  vi.spyOn(performance, "now").mockImplementation(() => (now += 1000));
  const dependent = increment(lost);

  for (const buffer of [lost, dependent]) await expect(backend.read(buffer)).rejects.toThrow(/stopped responding/);
  expect(backend.description).toMatch(/1 thread$/);
  expect((backend.readSync(increment(zeros)) as Float32Array).every((each) => each === 1)).toBe(true);
});

test("workers do not keep a script alive", () => {
  const script = `import { createWasmBackend } from "./packages/kernels-cpu/src/wasm-backend.ts";
    const backend = createWasmBackend();
    await backend.setThreads(3);
    console.log(backend.description);`;
  const flags = ["--import", "tsx", "--input-type=module", "--eval", script];
  const { status, stdout } = spawnSync(process.execPath, flags, { encoding: "utf8", timeout: 100_000 });
  expect({ status, stdout }).toEqual({ status: 0, stdout: expect.stringContaining("3 threads") });
});
