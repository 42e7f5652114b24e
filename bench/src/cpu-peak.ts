// What WebAssembly can do at best on this machine's threads: a loop of nothing but multiply-adds, and a read of memory.
// Also the rate at which one thread fills a new array, which bounds any library's large results.
import { Heap } from "../../packages/kernels-cpu/src/memory/heap.ts";
import { KernelModule } from "../../packages/kernels-cpu/src/module.ts";
import { Dispatcher } from "../../packages/kernels-cpu/src/threads/dispatcher.ts";
import {
  assign,
  type Code,
  FunctionBuilder,
  I32,
  I32_ADD,
  I32_LT,
  I32_MUL,
  i32,
  increase,
  type Local,
  memoryOffset,
  V128,
  V128_LOAD,
  V128_STORE,
  whileLoop,
} from "../../packages/kernels-cpu/src/wasm/encoder.ts";
import { vectorInstruction } from "../../packages/kernels-cpu/src/wasm/instructions.ts";
import type { Job } from "./job.ts";
import { contest, timeRound } from "./timing.ts";
import type { Work } from "./work.ts";

const ACCUMULATOR_COUNTS = [4, 6, 8, 10, 12, 14];
const STEPS = 2 ** 21;
const STREAMS = 4;
/** As large as the largest operand of any workload. */
const READ_BYTES = 2 ** 26;
const RESULT_BYTES = 2 ** 24;

const [add, multiply, fused] = (["add", "multiply", "multiplyAdd"] as const).map((operator) =>
  vectorInstruction(operator, "float32"),
) as [Code, Code, Code | undefined];

/** A pass that does `step` for each of its units, on totals that start from scratch memory and end there. */
function loopOver(totalCount: number, step: (totals: Local[], unit: Local, builder: FunctionBuilder) => Code) {
  const builder = new FunctionBuilder(3);
  const [unit, end, scratch] = builder.parameters;
  const totals = Array.from({ length: totalCount }, () => builder.local(V128));
  const body = step(totals, unit, builder);
  builder.code.push(
    totals.map((total, at) => assign(total, [scratch, V128_LOAD, memoryOffset(16 * at)])),
    whileLoop([unit, end, I32_LT], body, increase(unit, i32(1))),
    totals.map((total, at) => [scratch, total, V128_STORE, memoryOffset(16 * at)]),
  );
  return builder;
}

function multiplyAdds(accumulators: number): FunctionBuilder {
  // Without fusion each product needs an operand of its own, or the engine would compute it once.
  return loopOver(accumulators + 2, ([factor, term, ...totals]) =>
    totals.map((total) => assign(total, fused ? [factor, term, total, fused] : [total, factor, multiply, term, add])),
  );
}

function reads(address: number): FunctionBuilder {
  return loopOver(4 * STREAMS, (totals, unit, builder) => {
    const line = builder.local(I32);
    const offsetOf = (at: number) => (at >> 2) * (READ_BYTES / STREAMS) + 16 * (at % 4);
    return [
      assign(line, [unit, i32(64), I32_MUL, i32(address), I32_ADD]),
      totals.map((_, at) => assign(totals[at % 8], [totals[at % 8], line, V128_LOAD, memoryOffset(offsetOf(at)), add])),
    ];
  });
}

export async function measureCpuPeak({ threads, seconds }: Job): Promise<Work> {
  const heap = new Heap(() => false);
  const dispatcher = new Dispatcher(heap);
  await dispatcher.setThreads(threads);
  const { address } = heap.allocate(READ_BYTES);
  const floats = new Float32Array(heap.words.buffer, address, READ_BYTES / 4).fill(1);
  function passOf(builder: FunctionBuilder, units: number): () => void {
    const module = new KernelModule(heap, [builder]);
    const pass = { entry: 0, units: () => units, cycles: () => 8 * units, scratchBytes: () => 1024 };
    return () => {
      dispatcher.run(module, pass, new Uint32Array());
      dispatcher.finish();
    };
  }
  const calls = [
    () => void new Float32Array(floats.subarray(0, RESULT_BYTES / 4)),
    passOf(reads(address), READ_BYTES / STREAMS / 64),
    ...ACCUMULATOR_COUNTS.map((count) => passOf(multiplyAdds(count), STEPS)),
  ];
  const rounds = calls.map((call) => () => timeRound(call, 40 * seconds) / 1e6);
  const [copying, reading, ...computing] = await contest(rounds, 5, Infinity);
  await dispatcher.setThreads(1);
  const flops = Math.max(...computing.map((time, at) => (8 * ACCUMULATOR_COUNTS[at] * STEPS) / time));
  return { flops, bytes: READ_BYTES / reading, resultBytes: RESULT_BYTES / copying };
}
