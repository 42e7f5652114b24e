import { ensure } from "../tensor/index.ts";
import type { Engine } from "./engine.ts";

export const LOCAL_TASK = "/job:localhost/replica:0/task:0";

/** `"CPU"` or `"GPU"`; a custom device may have any other. */
export type DeviceType = "CPU" | "GPU" | (string & {});

/** Somewhere that ops run. */
export class Device {
  /** The full name, such as `/job:localhost/replica:0/task:0/device:GPU:0`. */
  readonly name: string;
  /** The name up to the device, such as `/job:worker/replica:0/task:1`. */
  readonly task: string;
  /** As in the name. */
  readonly type: DeviceType;
  /** As in the name. */
  readonly index: number;
  /** Random and not zero: it tells this life of the device from any other. */
  incarnation: bigint = crypto.getRandomValues(new BigUint64Array(1))[0] | 1n;
  /** Whether it takes whole ops, as a worker does. Otherwise it is this thread's CPU or GPU, and takes kernels. */
  readonly isCustom: boolean = false;
  readonly #getEngine: () => Engine;

  /** @internal */
  constructor(type: DeviceType, index: number, getEngine: () => Engine, task = LOCAL_TASK) {
    this.name = `${task}/device:${type}:${index}`;
    this.task = task;
    this.type = type;
    this.index = index;
    this.#getEngine = getEngine;
  }

  /** @internal */
  get engine(): Engine {
    return this.#getEngine();
  }

  /** @internal Whether TensorFlow would list it: a CPU, a GPU or another task's device, but no custom one. */
  get isListed(): boolean {
    return !this.isCustom || this.task !== LOCAL_TASK;
  }

  /** The adapter, or the instruction set and thread count. */
  get description(): string {
    return this.engine.backend.description;
  }
}

/** The parts of a device name. One that is left out, or `*`, matches anything. */
export interface DeviceSpecification {
  readonly job?: string;
  readonly replica?: number;
  readonly task?: number;
  readonly type?: string;
  readonly index?: number;
}

const NAME_PART =
  /^(?:job:(?<job>[a-z]\w*|\*)|replica:(?<replica>\d+|\*)|task:(?<task>\d+|\*)|(?:device:(?<type>[a-z]\w*|\*)|(?<short>cpu|gpu))(?::(?<index>\d+|\*))?)$/i;

/** Takes full names, partial ones, and short ones such as `"GPU"` and `"cpu:1"`. */
export function parseDeviceName(name: string): DeviceSpecification {
  const complaint = () =>
    `${JSON.stringify(name)} is not a device name; use "CPU", "GPU:0" or "${LOCAL_TASK}/device:CPU:0"`;
  ensure(typeof name === "string", complaint);
  const fields: Record<string, string> = {};
  for (const part of name.split("/").filter(Boolean)) {
    const groups = NAME_PART.exec(part)?.groups;
    ensure(groups, complaint);
    for (const [field, text] of Object.entries(groups)) if (text !== undefined && text !== "*") fields[field] = text;
  }
  const [replica, task, index] = [fields.replica, fields.task, fields.index].map((text) =>
    text ? Number(text) : undefined,
  );
  return { job: fields.job, replica, task, type: (fields.type ?? fields.short)?.toUpperCase(), index };
}

export function formatDeviceName({ job, replica, task, type, index }: DeviceSpecification): string {
  const device = type === undefined && index === undefined ? undefined : `${type ?? "*"}:${index ?? "*"}`;
  const parts = Object.entries({ job, replica, task, device }).filter(([, value]) => value !== undefined);
  return parts.map(([field, value]) => `/${field}:${value}`).join("");
}

/** A name with no job means this process, and one with no task any task of its job. */
export function matchesDevice(specification: DeviceSpecification, device: Device): boolean {
  const parts = parseDeviceName(device.name);
  const fields = ["replica", "task", "type", "index"] as const;
  const agrees = fields.every((field) => (specification[field] ?? parts[field]) === parts[field]);
  return agrees && (specification.job ?? (device.isCustom ? "localhost" : parts.job)) === parts.job;
}
