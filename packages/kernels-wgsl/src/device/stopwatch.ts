// Times dispatches with timestamp queries. A timed dispatch is a compute pass of its own, since only passes have them.
import type { LaunchTiming } from "@eagerflow/core/ir";
import { MAP_READ, QUERY_USAGE, STAGING_USAGE } from "./flags.ts";

export type TimingListener = (timing: LaunchTiming | undefined) => void;

/** A query set holds 4,096 timestamps at most. */
export const MAX_TIMED_DISPATCHES = 2048;

/** Maps the device's timestamps, whose origin is unknown, to `performance.now()`. */
export interface DeviceClock {
  origin: bigint | undefined;
  /** The least that lets no dispatch start before its submit. */
  offset: number;
}

/** The timestamps of one submit. */
export class Stopwatch {
  readonly #listeners: TimingListener[] = [];
  readonly #querySet: GPUQuerySet;
  readonly #resolved: GPUBuffer;
  readonly #readable: GPUBuffer;

  constructor(device: GPUDevice, dispatches: number) {
    this.#querySet = device.createQuerySet({ type: "timestamp", count: 2 * dispatches });
    this.#resolved = device.createBuffer({ size: 16 * dispatches, usage: QUERY_USAGE });
    this.#readable = device.createBuffer({ size: 16 * dispatches, usage: STAGING_USAGE });
  }

  beginPass(encoder: GPUCommandEncoder, listener: TimingListener): GPUComputePassEncoder {
    const index = 2 * (this.#listeners.push(listener) - 1);
    return encoder.beginComputePass({
      timestampWrites: { querySet: this.#querySet, beginningOfPassWriteIndex: index, endOfPassWriteIndex: index + 1 },
    });
  }

  resolve(encoder: GPUCommandEncoder): void {
    encoder.resolveQuerySet(this.#querySet, 0, this.#querySet.count, this.#resolved, 0);
    encoder.copyBufferToBuffer(this.#resolved, 0, this.#readable, 0, this.#resolved.size);
  }

  /** Call it just after the submit. It tells the listeners nothing if the submit failed, and never rejects. */
  async report(clock: DeviceClock, refusal: Promise<unknown>): Promise<void> {
    const submitted = performance.now();
    try {
      await this.#readable.mapAsync(MAP_READ);
      if (await refusal) return;
      const stamps = new BigUint64Array(this.#readable.getMappedRange());
      const origin = clock.origin ?? stamps[0];
      const times = Array.from(stamps, (stamp) => Number(stamp - origin) / 1e6);
      clock.origin = origin;
      clock.offset = Math.max(clock.offset, submitted - times[0]);
      for (const [position, listener] of this.#listeners.entries()) {
        const duration = times[2 * position + 1] - times[2 * position];
        // A device may reset its counter, as when it changes its power state.
        listener(duration >= 0 ? { start: clock.offset + times[2 * position], duration } : undefined);
      }
    } catch {
      // The device is lost, which its reads report.
    } finally {
      for (const resource of [this.#querySet, this.#resolved, this.#readable]) resource.destroy();
    }
  }
}
