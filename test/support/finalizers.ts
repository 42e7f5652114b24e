// Garbage collection frees the tensors that earlier tests dropped, at a time of its own choosing, and that would
// upset any count of memory. So finalizers wait for the end of a test, or until one asks for them.
import { afterEach } from "vitest";

const waiting: (() => void)[] = [];

globalThis.FinalizationRegistry = class<Held> extends FinalizationRegistry<Held> {
  constructor(finalize: (held: Held) => void) {
    super((held) => waiting.push(() => finalize(held)));
  }
};

export function runFinalizers(): void {
  for (const finalize of waiting.splice(0)) finalize();
}

afterEach(runFinalizers);
