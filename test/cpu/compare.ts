import type { Backend } from "@eagerflow/core/ir";
import { InterpreterBackend } from "@eagerflow/kernels-cpu";
import { expect } from "vitest";
import { createWasmBackend } from "../../packages/kernels-cpu/src/wasm-backend.ts";
import type { Drawing } from "../ir/kernels.ts";
import { Sketch } from "../ir/sketch.ts";

/** Fills the free memory with NaNs, so that a kernel which lets padding or old scratch into a result shows it. */
function poison(backend: Backend): void {
  backend.free(backend.upload("int32", new Int32Array(1 << 20).fill(-1)));
}

export async function openBackend(threads: number) {
  const backend = createWasmBackend();
  if (backend === undefined) throw new Error("This host cannot compile WebAssembly SIMD");
  await backend.setThreads(threads);
  poison(backend);
  return backend;
}

/** Compares bit for bit, the elements around each output included. */
export async function expectAsInterpreted(backends: readonly Backend[], drawing: Drawing, label = "") {
  for (const isWidened of [false, true]) {
    const sketch = new Sketch(isWidened);
    const body = drawing(sketch);
    const expected = await sketch.run(new InterpreterBackend(), body);
    for (const backend of backends) {
      poison(backend);
      for (const [output, actual] of (await sketch.run(backend, body)).entries()) {
        const wrong = actual.findIndex((value: unknown, position: number) => value !== expected[output][position]);
        const where = `${label} ${isWidened ? "widened" : "fixed"}, ${backend.description}, output ${output}`;
        expect(wrong, `${where} has ${actual[wrong]} for ${expected[output][wrong]}`).toBe(-1);
      }
    }
  }
}
