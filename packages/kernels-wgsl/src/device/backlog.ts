// A loop that never yields hears nothing from the device, so what it queues can only grow. This counts it.
import type { BackendStatistics } from "@eagerflow/core/ir";
import { BACKLOG_REMEDY, StatusError } from "@eagerflow/core/tensor";

const MAX_KERNELS = 1_000_000;
/** Of uploads whose tensors have been freed since. */
const MAX_BYTES = 4 * 2 ** 30;
/** With no read to tell, the device is asked how far it has got this many times on the way to a limit. */
const QUESTIONS = 64;

export class Backlog {
  /** A running total, which the backend adds to. */
  bytesUploaded = 0;
  readonly #statistics: BackendStatistics;
  #asked = { kernels: 0, bytes: 0 };
  #done = this.#asked;

  constructor(statistics: BackendStatistics) {
    this.#statistics = statistics;
  }

  /** Gives what to call when the device has finished all the work so far. */
  mark(): () => void {
    const mark = { kernels: this.#statistics.dispatches, bytes: this.bytesUploaded };
    this.#asked = mark;
    return () => {
      if (mark.kernels >= this.#done.kernels && mark.bytes >= this.#done.bytes) this.#done = mark;
    };
  }

  get hasUnmarkedKernels(): boolean {
    return this.#statistics.dispatches > this.#asked.kernels;
  }

  get needsMark(): boolean {
    const { kernels, bytes } = this.#asked;
    const share = Math.max(
      (this.#statistics.dispatches - kernels) / MAX_KERNELS,
      (this.bytesUploaded - bytes) / MAX_BYTES,
    );
    return share * QUESTIONS >= 1;
  }

  ensureRoom(): void {
    const kernels = this.#statistics.dispatches - this.#done.kernels;
    const bytes = Math.max(0, this.bytesUploaded - this.#done.bytes - this.#statistics.bytesInUse);
    if (kernels < MAX_KERNELS && bytes <= MAX_BYTES) return;
    const backlog = `The GPU has yet to finish ${kernels} kernels with ${bytes} bytes of data`;
    const limits = `the limits are ${MAX_KERNELS} and ${MAX_BYTES}`;
    throw new StatusError("RESOURCE_EXHAUSTED", `${backlog}, and ${limits}; ${BACKLOG_REMEDY}`);
  }
}
