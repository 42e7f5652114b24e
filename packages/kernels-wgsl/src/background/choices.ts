// The tuner's results for one adapter. Kernels and their schedules go by digests of their text, so an entry that is
// corrupt, or that another version wrote, matches nothing.

export type TextStore = Pick<Storage, "getItem" | "setItem">;

/** About 25 bytes each. */
const MAX_CHOICES = 1000;

/** Pages have a `localStorage` that needs no prompt. Workers have none, and Node warns when it is touched. */
export function pageStorage(): TextStore | undefined {
  try {
    return "document" in globalThis ? localStorage : undefined;
  } catch {
    return undefined;
  }
}

/** FNV-1a. A collision could only make a kernel take a slower schedule of its own. */
export function digestOf(text: string): string {
  let hash = 0x811c9dc5;
  for (let position = 0; position < text.length; position++)
    hash = Math.imul(hash ^ text.charCodeAt(position), 0x1000193);
  return (hash >>> 0).toString(36);
}

export class Choices {
  readonly #store: TextStore | undefined;
  readonly #key: string;
  #entries = new Map<unknown, unknown>();

  constructor(store: TextStore | undefined, adapter: string) {
    this.#store = store;
    this.#key = `eagerflow tuning: ${adapter}`;
  }

  /** Other tabs write too. */
  #refresh(): void {
    try {
      const stored = new Map(JSON.parse(this.#store?.getItem(this.#key) ?? "[]"));
      this.#entries = new Map([...stored, ...this.#entries]);
    } catch {
      // The next `set` replaces whatever is there.
    }
  }

  get(kernel: string): unknown {
    this.#refresh();
    return this.#entries.get(kernel);
  }

  set(kernel: string, schedule: string): void {
    this.#refresh();
    this.#entries.delete(kernel);
    this.#entries = new Map([...this.#entries.set(kernel, schedule)].slice(-MAX_CHOICES));
    try {
      this.#store?.setItem(this.#key, JSON.stringify([...this.#entries]));
    } catch {
      // With storage full or forbidden, the choice lasts as long as the page.
    }
  }
}
