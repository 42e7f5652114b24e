// A real `GPU` whose devices can be lost, filled or limited at will. It runs on any host.
import { hostGpu } from "../support/gpu.ts";

/** The calls at which a loss is injected. */
export const STAGES = {
  upload: "writeBuffer",
  compile: "createComputePipelineAsync",
  submit: "submit",
  read: "mapAsync",
} as const;

type Call = (typeof STAGES)[keyof typeof STAGES] | "createBuffer" | "createShaderModule";

/** Replaces a method of one object with `wrapper`, which is given the original. */
function wrap(target, name: string, wrapper): void {
  const original = target[name].bind(target);
  Object.defineProperty(target, name, { value: (...args) => wrapper(original, ...args), configurable: true });
}

export class FaultyGpu {
  /** The latest that was requested. */
  device!: GPUDevice;
  /** Its buffers may hold this many bytes together. */
  capacity = Number.POSITIVE_INFINITY;
  bytesHeld = 0;
  refusals = 0;
  readonly #maxBindingBytes: number | undefined;
  #trap: { call: Call; skips: number; spring: () => void } | undefined;
  #spoils: Call | undefined;

  constructor(maxBindingBytes?: number) {
    this.#maxBindingBytes = maxBindingBytes;
  }

  get gpu(): GPU {
    return this as unknown as GPU;
  }

  /** Whether a fault that was asked for has yet to happen. */
  get isArmed(): boolean {
    return this.#trap !== undefined;
  }

  /** Loses the device just after the next such call, or a later one. */
  loseAt(call: Call, skips = 0): void {
    this.#trap = { call, skips, spring: () => this.device.destroy() };
  }

  /** Makes one such call fail, as only an error scope will tell. A spoilt allocation finds memory full for good. */
  spoil(call: "submit" | "createShaderModule" | "createBuffer", skips = 0): void {
    this.#trap = { call: `before ${call}` as Call, skips, spring: () => (this.#spoils = call) };
  }

  repair(): void {
    this.#trap = this.#spoils = undefined;
    this.capacity = Number.POSITIVE_INFINITY;
  }

  async requestAdapter() {
    const adapter = await (await hostGpu()).requestAdapter();
    const requestDevice = async () => this.#watch(await adapter.requestDevice());
    return adapter && { info: adapter.info, limits: adapter.limits, features: new Set(), requestDevice };
  }

  #pass(call: string): void {
    const trap = this.#trap;
    if (trap?.call !== call || trap.skips-- > 0) return;
    this.#trap = undefined;
    trap.spring();
  }

  #intercept(target, call: Call, spoilt = (original, ...args) => original(...args)): void {
    wrap(target, call, (original, ...args) => {
      this.#pass(`before ${call}`);
      const isSpoilt = this.#spoils === call;
      if (isSpoilt) this.#spoils = undefined;
      const result = isSpoilt ? spoilt(original, ...args) : original(...args);
      this.#pass(call);
      return result;
    });
  }

  #watch(device: GPUDevice): GPUDevice {
    this.device = device;
    this.bytesHeld = 0;
    if (this.#maxBindingBytes !== undefined) {
      const limits = { maxStorageBufferBindingSize: this.#maxBindingBytes };
      for (const name in device.limits) limits[name] ??= device.limits[name];
      Object.defineProperty(device, "limits", { value: limits });
    }
    this.#meter(device);
    this.#intercept(device.queue, "writeBuffer");
    this.#intercept(device.queue, "submit", (submit, [commands]) => submit([commands, commands]));
    this.#intercept(device, "createComputePipelineAsync");
    this.#intercept(device, "createShaderModule", (create) => create({ code: "nonsense" }));
    this.#intercept(device, "createBuffer", (create, descriptor) => {
      this.capacity = 0;
      return create(descriptor);
    });
    return device;
  }

  /** Past the capacity it does what WebGPU specifies: an invalid buffer, and an error in the innermost such scope. */
  #meter(device: GPUDevice): void {
    const scopes: { filter: string; error?: { message: string } }[] = [];
    wrap(device, "pushErrorScope", (push, filter) => {
      scopes.push({ filter });
      push(filter);
    });
    wrap(device, "popErrorScope", async (pop) => {
      const { error } = scopes.pop();
      return (await pop()) ?? error ?? null;
    });
    wrap(device, "createBuffer", (create, descriptor) => {
      let { size } = descriptor;
      // Buffers to read through are in the host's memory.
      if (descriptor.usage & 1) size = 0;
      if (size > 0 && this.bytesHeld + size > this.capacity) {
        this.refusals++;
        scopes.findLast(({ filter }) => filter === "out-of-memory").error = { message: "no memory left" };
        device.pushErrorScope("validation");
        const invalid = create({ ...descriptor, size: 2 ** 40 });
        device.popErrorScope();
        return invalid;
      }
      const buffer = create(descriptor);
      this.bytesHeld += size;
      this.#intercept(buffer, "mapAsync");
      wrap(buffer, "destroy", (destroy) => {
        this.bytesHeld -= size;
        size = 0;
        destroy();
      });
      return buffer;
    });
  }
}
