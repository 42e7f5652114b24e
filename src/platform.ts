// Wires the backends into the runtime.
import { installPlatform } from "@eagerflow/core/runtime";
import { createWasmBackend, InterpreterBackend } from "@eagerflow/kernels-cpu";

installPlatform({
  createInterpreter: () => new InterpreterBackend(),
  createCpu: () => createWasmBackend() ?? new InterpreterBackend(),
  // A program that stays on the CPU never loads the GPU's code.
  openGpu: async (options) => (await import("@eagerflow/kernels-wgsl")).openGpu(options),
});
