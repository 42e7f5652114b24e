import { StatusError } from "../tensor/index.ts";

/** Fills `target` from `offset`, and gives the number of bytes, which is short only at the end of the file. */
type Fetcher = (offset: number, target: Uint8Array) => number | Promise<number>;

/** One reader's way to a file. */
export interface BlockSource {
  readonly name: string;
  /** Changes with the contents. The blocks that were cached under another signature are dropped. */
  readonly signature: string;
  readonly fetch: Fetcher;
}

export interface BlockCacheOptions {
  readonly blockSize: number;
  /** In bytes. */
  readonly capacity: number;
  /** In the units of `now`; 0 or absent is no limit. */
  readonly maxAge?: number;
  readonly now?: () => number;
}

interface CachedFile {
  readonly name: string;
  readonly signature: string;
  readonly blocks: Map<number, Block>;
}

interface Block {
  readonly file: CachedFile;
  readonly start: number;
  readonly source: BlockSource;
  readonly bytes: Promise<Uint8Array>;
  /** Set on arrival. */
  arrival?: { readonly time: number; readonly length: number };
}

/** Keeps the most recently read blocks of remote files. */
export class BlockCache {
  readonly #options: Required<BlockCacheOptions>;
  readonly #files = new Map<string, CachedFile>();
  /** In order of use, the latest last. */
  readonly #blocks = new Set<Block>();
  #size = 0;

  constructor(options: BlockCacheOptions) {
    this.#options = { maxAge: 0, now: () => performance.now(), ...options };
  }

  /** The bytes held. */
  get size(): number {
    return this.#size;
  }

  /** `source.fetch`, through the cache. A start past the end of the file is `OUT_OF_RANGE`. */
  async read(source: BlockSource, offset: number, target: Uint8Array): Promise<number> {
    const { blockSize, capacity } = this.#options;
    if (target.length === 0) return 0;
    if (blockSize === 0 || target.length > capacity) return source.fetch(offset, target);
    const end = offset + target.length;
    let position = offset;
    while (position < end) {
      const start = position - (position % blockSize);
      const bytes = await this.#readBlock(source, start);
      if (offset >= start + bytes.length) {
        throw new StatusError("OUT_OF_RANGE", `byte ${offset} is past the end of the file`);
      }
      const part = bytes.subarray(position - start, end - start);
      target.set(part, position - offset);
      position += part.length;
      if (bytes.length < blockSize) break;
    }
    return position - offset;
  }

  /** Starts to fetch the blocks from `offset` to `end` together. A failure is left for a read to meet again. */
  prefetch(source: BlockSource, offset: number, end: number): void {
    const { blockSize, capacity } = this.#options;
    if (blockSize === 0 || end - offset > capacity) return;
    for (let start = offset - (offset % blockSize); start < end; start += blockSize) this.#find(source, start);
  }

  removeFile(name: string): void {
    for (const block of this.#files.get(name)?.blocks.values() ?? []) this.#remove(block);
  }

  clear(): void {
    for (const block of this.#blocks) this.#remove(block);
  }

  async #readBlock(source: BlockSource, start: number): Promise<Uint8Array> {
    const block = this.#find(source, start);
    let bytes: Uint8Array;
    try {
      bytes = await block.bytes;
    } catch (error) {
      // The fetch was another reader's, who may just have cancelled it.
      if (block.source !== source) return this.#readBlock(source, start);
      throw error;
    }
    const isLast = bytes.length < this.#options.blockSize;
    if (isLast && [...block.file.blocks.values()].some((other) => other.start > start && other.arrival?.length)) {
      this.removeFile(source.name);
      throw new StatusError("INTERNAL", `the file ends at byte ${start + bytes.length}, but was longer a moment ago`);
    }
    return bytes;
  }

  #find(source: BlockSource, start: number): Block {
    const { maxAge, now } = this.#options;
    const { name, signature } = source;
    const known = this.#files.get(name);
    const arrival = known?.blocks.get(start)?.arrival;
    const isStale = arrival !== undefined && maxAge > 0 && now() - arrival.time > maxAge;
    if (isStale || known?.signature !== signature) this.removeFile(name);
    const file = this.#files.get(name) ?? { name, signature, blocks: new Map() };
    this.#files.set(name, file);
    const block = file.blocks.get(start) ?? this.#fetch(file, start, source);
    file.blocks.set(start, block);
    this.#blocks.delete(block);
    this.#blocks.add(block);
    return block;
  }

  #fetch(file: CachedFile, start: number, source: BlockSource): Block {
    const { blockSize, capacity, now } = this.#options;
    const load = async () => {
      const bytes = new Uint8Array(blockSize);
      const length = await source.fetch(start, bytes);
      return length < blockSize ? bytes.slice(0, length) : bytes;
    };
    const block: Block = { file, start, source, bytes: load() };
    const admit = ({ length }: Uint8Array) => {
      if (!this.#blocks.has(block)) return;
      block.arrival = { time: now(), length };
      this.#size += length;
      for (const oldest of this.#blocks) if (this.#size > capacity) this.#remove(oldest);
    };
    block.bytes.then(admit, () => this.#remove(block));
    return block;
  }

  #remove(block: Block): void {
    if (!this.#blocks.delete(block)) return;
    const { name, blocks } = block.file;
    this.#size -= block.arrival?.length ?? 0;
    blocks.delete(block.start);
    if (blocks.size === 0) this.#files.delete(name);
  }
}
