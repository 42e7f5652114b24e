/** A cache that, once it is full, forgets an entry that has gone long unused. */
export class RecentMap<Item> {
  /** Oldest first. `turn` is the count of insertions when the entry last went to the end. */
  readonly #entries = new Map<string, { readonly item: Item; readonly turn: number }>();
  readonly #capacity: number;
  #turns = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  has(key: string): boolean {
    return this.#entries.has(key);
  }

  obtain(key: string, create: () => Item): Item {
    const entry = this.#entries.get(key);
    // Moving an entry at each use would cost microseconds: V8 chains a key's deleted copies until it rehashes.
    if (entry && this.#turns - entry.turn < this.#capacity / 2) return entry.item;
    const item = entry ? entry.item : create();
    this.delete(key);
    this.#entries.set(key, { item, turn: ++this.#turns });
    if (this.#entries.size > this.#capacity) this.delete(this.#entries.keys().next().value as string);
    return item;
  }

  delete(key: string): void {
    this.#entries.delete(key);
  }
}
