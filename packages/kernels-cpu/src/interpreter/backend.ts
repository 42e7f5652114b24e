import type { Backend, BackendStatistics, Kernel } from "@eagerflow/core/ir";
import {
  allocateHostData,
  type HostData,
  MAX_ELEMENTS,
  StatusError,
  type StorageType,
  toStatusError,
} from "@eagerflow/core/tensor";
import { compileKernel, type Program } from "./kernels.ts";

/**
 * Runs kernels on plain arrays, and generates no code, so it works under any content security policy. Any `HostData`
 * is a buffer. The garbage collector owns them, so no bytes are counted.
 */
export class InterpreterBackend implements Backend<HostData, Program> {
  readonly description = "JavaScript interpreter";
  readonly statistics: BackendStatistics = {
    dispatches: 0,
    compiles: 0,
    buffersCreated: 0,
    bytesInUse: 0,
    peakBytes: 0,
    bytesReserved: 0,
  };
  readonly maxKernelBuffers = 1024;
  readonly maxBufferBytes = 8 * MAX_ELEMENTS;

  supports(_dtype: StorageType): boolean {
    return true;
  }

  allocate(dtype: StorageType, length: number): HostData {
    this.statistics.buffersCreated++;
    try {
      return allocateHostData(dtype, length);
    } catch (cause) {
      throw new StatusError("RESOURCE_EXHAUSTED", `There is no memory for ${length} values of ${dtype}`, { cause });
    }
  }

  upload(_dtype: StorageType, data: HostData): HostData {
    this.statistics.buffersCreated++;
    return data.slice();
  }

  free(_buffer: HostData): void {}

  async read(buffer: HostData): Promise<HostData> {
    return this.readSync(buffer);
  }

  readSync(buffer: HostData): HostData {
    return buffer.slice();
  }

  compile(kernel: Kernel): Program {
    this.statistics.compiles++;
    return compileKernel(kernel);
  }

  launch(program: Program, buffers: readonly HostData[], parameters: Uint32Array): void {
    this.statistics.dispatches++;
    try {
      program(buffers, parameters);
    } catch (error) {
      throw toStatusError(error, error instanceof RangeError ? "RESOURCE_EXHAUSTED" : "INTERNAL");
    }
  }

  submit(): void {}

  async idle(): Promise<void> {}
}
