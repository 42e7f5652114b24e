/** A cache keyed by a sequence, walked one key at a time so that no key has to be built. */
export class TrieNode<Item> {
  item: Item | undefined = undefined;
  /** The edge taken last, which a loop nearly always takes again. */
  #lastKey: unknown = undefined;
  #lastChild: TrieNode<Item> | undefined = undefined;
  #children: Map<unknown, TrieNode<Item>> | undefined = undefined;
  readonly #trie: Trie<Item>;

  constructor(trie: Trie<Item>) {
    this.#trie = trie;
    trie.nodeCount++;
  }

  step(key: unknown): TrieNode<Item> {
    const last = this.#lastChild;
    if (last !== undefined) {
      if (key === this.#lastKey) return last;
      this.#children ??= new Map([[this.#lastKey, last]]);
    }
    let child = this.#children?.get(key);
    if (child === undefined) {
      child = new TrieNode(this.#trie);
      this.#children?.set(key, child);
    }
    this.#lastKey = key;
    this.#lastChild = child;
    return child;
  }

  /** Steps through a list, after its length so that no list is a prefix of another. */
  stepThrough(keys: ArrayLike<unknown>): TrieNode<Item> {
    let node = this.step(keys.length);
    for (let position = 0; position < keys.length; position++) node = node.step(keys[position]);
    return node;
  }
}

/** Forgets everything once it has `capacity` nodes. */
export class Trie<Item> {
  nodeCount = 0;
  #root = new TrieNode<Item>(this);
  readonly #capacity: number;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get root(): TrieNode<Item> {
    if (this.nodeCount > this.#capacity) {
      this.nodeCount = 0;
      this.#root = new TrieNode(this);
    }
    return this.#root;
  }
}
