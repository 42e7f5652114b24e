// Chrome's Trace Event Format. Its times are microseconds, and the slices of one thread must nest.
import type { LaunchTiming } from "../../ir/index.ts";
import { formatShape } from "../../tensor/index.ts";
import type { ProfileInfo } from "./results.ts";

const THREADS = { JavaScript: 1, CPU: 2, GPU: 3 };
const PROCESS = 1;

function microseconds(milliseconds: number): number {
  return Math.round(1000 * milliseconds);
}

/** `planning` has the spans of compiling, from the start of the profile. */
export function formatTrace({ kernels, wallMs }: ProfileInfo, planning: readonly LaunchTiming[]): string {
  const events: object[] = [{ ph: "M", pid: PROCESS, name: "process_name", args: { name: "eagerflow" } }];
  for (const [name, tid] of Object.entries(THREADS)) {
    events.push({ ph: "M", pid: PROCESS, tid, name: "thread_name", args: { name } });
  }
  const addSlice = (tid: number, name: string, start: number, end: number, args?: object) =>
    events.push({ ph: "X", pid: PROCESS, tid, name, ts: start, dur: end - start, args });
  addSlice(THREADS.JavaScript, "Profile", 0, microseconds(wallMs));
  for (const { start, duration } of planning) {
    addSlice(THREADS.JavaScript, "Compile", microseconds(start), microseconds(start + duration));
  }

  const ends = { CPU: 0, GPU: 0 };
  const shown = new Set<string | undefined>();
  for (const kernel of kernels) {
    const { name, device, source, kernelTimeMs = 0 } = kernel;
    // A GPU's rounded timestamps can make neighbours overlap, and Perfetto drops those.
    const start = Math.max(microseconds(kernel.startMs), ends[device]);
    ends[device] = start + microseconds(kernelTimeMs);
    addSlice(THREADS[device], name, start, ends[device], {
      ops: kernel.ops.join(", "),
      inputs: kernel.inputShapes.map(formatShape).join(", "),
      outputs: kernel.outputShapes.map(formatShape).join(", "),
      bytesAdded: kernel.bytesAdded,
      // Only a shader's first run carries its text, or a loop's trace would be nothing else.
      source: shown.has(source) ? undefined : source,
    });
    shown.add(source);
    events.push({
      ph: "C",
      pid: PROCESS,
      name: `${device} memory`,
      ts: start,
      args: { bytes: kernel.deviceBytesSnapshot },
    });
  }
  return JSON.stringify({ displayTimeUnit: "ms", traceEvents: events });
}
