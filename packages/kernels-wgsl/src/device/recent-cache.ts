/** A bounded cache in two generations: what is not used while `capacity` other keys are added is dropped. */
export class RecentCache<Value> {
  readonly #capacity: number;
  #young = new Map<string, Value>();
  #old = new Map<string, Value>();

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get(key: string, make: () => Value): Value {
    let value = this.#young.get(key);
    if (value === undefined) {
      value = this.#old.get(key) ?? make();
      if (this.#young.size >= this.#capacity) [this.#old, this.#young] = [this.#young, new Map()];
      this.#young.set(key, value);
    }
    return value;
  }

  delete(key: string): void {
    this.#young.delete(key);
    this.#old.delete(key);
  }
}
