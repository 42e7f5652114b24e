/** Things that ops keep between calls, which all end together. */
export class StateStore {
  readonly #items = new Map<unknown, unknown>();

  /** What is kept under `key`, made on first use. `clear` calls its `destroy` method, if it has one. */
  obtain<State>(key: unknown, create: () => State): State {
    if (!this.#items.has(key)) this.#items.set(key, create());
    return this.#items.get(key) as State;
  }

  clear(): void {
    for (const item of this.#items.values()) (item as { destroy?(): void }).destroy?.();
    this.#items.clear();
  }
}
