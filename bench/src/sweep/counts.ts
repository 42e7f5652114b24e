// The sweep on the GPU, where it counts instead of timing: dispatches, reads that an op needs, and results on the CPU.
import { FAST_COMPILE_TOGGLE, selectAdapter } from "../../../scripts/hosts/adapter.ts";
import { type Call, operandsOf } from "../../../test/conformance/calls.ts";
import { grow } from "../../../test/conformance/growing.ts";
import { Prepared, resultSizes, tf } from "./ours.ts";

/** Too many for the host to answer from its own copies, and few enough for a software adapter. */
const ELEMENTS = 3000;
const WORST_ROWS = 10;

interface Count {
  readonly name: string;
  readonly dispatches: number;
  readonly readBacks: number;
  readonly isOnCpu: boolean;
}

let maps = 0;

/** Dawn, with its mapping of buffers counted. */
export async function openGpu(): Promise<GPU> {
  selectAdapter();
  const { create, globals } = await import("webgpu");
  const { prototype } = (globals as { GPUBuffer: typeof GPUBuffer }).GPUBuffer;
  const { mapAsync } = prototype;
  prototype.mapAsync = function (...args) {
    maps++;
    return mapAsync.apply(this, args);
  };
  return create([FAST_COMPILE_TOGGLE]);
}

async function count(call: Call, isGradient: boolean): Promise<Count> {
  using prepared = new Prepared(call, "GPU");
  const before = { maps, dispatches: tf.statistics().dispatches };
  const results = isGradient ? prepared.backward() : prepared.forward();
  await Promise.all(results.map((result) => result.ready()));
  const dispatches = tf.statistics().dispatches - before.dispatches;
  const isOnCpu = results.some(({ backingDevice, size }) => size > ELEMENTS / 10 && backingDevice.includes("CPU"));
  const name = `${call.op}${isGradient ? " gradient" : ""}, ${call.dtype}`;
  const counted = { name, dispatches, readBacks: maps - before.maps, isOnCpu };
  await Promise.all(results.map((result) => result.data()));
  tf.dispose(results);
  return counted;
}

export async function countOnGpu(calls: readonly Call[]): Promise<Count[]> {
  const counts: Count[] = [];
  for (const small of calls) {
    if (operandsOf(small).some(({ dtype }) => /string|float64|complex128/.test(dtype))) continue;
    const sizeOnCpu = (call: Call) => tf.device("CPU", () => resultSizes(call))?.reduce((a, b) => Math.max(a, b), 0);
    const call = grow(small, ELEMENTS, sizeOnCpu) ?? small;
    for (const isGradient of call.sources.length > 0 ? [false, true] : [false])
      counts.push(await count(call, isGradient));
  }
  const namesOf = (some: Count[]) => `${some.length}: ${some.map(({ name }) => name).join("; ")}`;
  const worst = counts.toSorted((a, b) => b.dispatches - a.dispatches).slice(0, WORST_ROWS);
  console.log(
    `${counts.length} rows, of which ${counts.filter(({ dispatches }) => dispatches <= 1).length} take at most one dispatch.`,
  );
  console.log(`Most dispatches: ${worst.map(({ name, dispatches }) => `${name} (${dispatches})`).join("; ")}`);
  console.log(`Read back: ${namesOf(counts.filter(({ readBacks }) => readBacks > 0))}`);
  console.log(`Result on the CPU: ${namesOf(counts.filter(({ isOnCpu }) => isOnCpu))}`);
  return counts;
}
