import process from "node:process";

/** The peers look for a browser's globals. On Node, WebGPU's are Dawn's. */
export async function provideGlobals(needsGpu: boolean): Promise<void> {
  if (!globalThis.navigator) Object.assign(globalThis, { navigator: { userAgent: "Node.js" } });
  if (!needsGpu || navigator.gpu) return;
  const { create, globals } = await import("webgpu");
  Object.assign(globalThis, globals);
  Object.assign(navigator, { gpu: create(process.env.BENCH_DAWN_OPTIONS?.split(" ") ?? []) });
}
