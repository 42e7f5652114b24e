interface Entry<Item> {
  readonly item: Item;
  readonly storedAt: number;
}

/** Keeps the most recently used items, each for a limited time. */
export class ExpiringCache<Item> {
  /** In order of use, the latest last. */
  readonly #entries = new Map<string, Entry<Item>>();
  readonly #maxAge: number;
  readonly #maxCount: number;
  readonly #now: () => number;
  #deletions = 0;

  /** A `maxAge` of 0, in the units of `now`, keeps nothing; a `maxCount` of 0 sets no limit. */
  constructor(maxAge: number, maxCount: number, now: () => number = () => performance.now()) {
    this.#maxAge = maxAge;
    this.#maxCount = maxCount;
    this.#now = now;
  }

  /** A hit renews the item's place in the order of use, but not its age. */
  get(key: string): Item | undefined {
    const entry = this.#entries.get(key);
    this.#entries.delete(key);
    if (entry === undefined || this.#now() - entry.storedAt > this.#maxAge) return undefined;
    this.#entries.set(key, entry);
    return entry.item;
  }

  set(key: string, item: Item): void {
    if (this.#maxAge === 0) return;
    this.#entries.delete(key);
    this.#entries.set(key, { item, storedAt: this.#now() });
    const [oldest] = this.#entries.keys();
    if (this.#maxCount > 0 && this.#entries.size > this.#maxCount) this.#entries.delete(oldest);
  }

  /** A failure is not stored, nor is a result that a deletion may have overtaken. */
  async getOrCompute(key: string, compute: () => Item | Promise<Item>): Promise<Item> {
    const known = this.get(key);
    if (known !== undefined) return known;
    const deletions = this.#deletions;
    const item = await compute();
    if (deletions === this.#deletions) this.set(key, item);
    return item;
  }

  delete(key: string): boolean {
    this.#deletions++;
    return this.#entries.delete(key);
  }

  clear(): void {
    this.#deletions++;
    this.#entries.clear();
  }
}
