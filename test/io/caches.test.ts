import { describe, expect, test } from "vitest";
import { BlockCache } from "../../packages/core/src/io/block-cache.ts";
import { ExpiringCache } from "../../packages/core/src/io/expiring-cache.ts";
import { status } from "../support/index.ts";
import { noise } from "./support.ts";

describe("the block cache", () => {
  function sourceOf(bytes: Uint8Array, signature = "1") {
    const fetched: number[] = [];
    const fetch = async (offset: number, target: Uint8Array) => {
      fetched.push(offset);
      const part = bytes.subarray(offset, offset + target.length);
      target.set(part);
      return part.length;
    };
    return { name: "file", signature, fetch, fetched };
  }

  async function read(cache: BlockCache, source: ReturnType<typeof sourceOf>, offset: number, length: number) {
    const target = new Uint8Array(length);
    return target.subarray(0, await cache.read(source, offset, target));
  }

  test("gives the file's bytes for every range", async () => {
    const [cache, bytes] = [new BlockCache({ blockSize: 4, capacity: 12 }), noise(16)];
    const source = sourceOf(bytes);
    for (let offset = 0; offset < 16; offset++) {
      for (let length = 0; length < 20; length++) {
        expect(await read(cache, source, offset, length)).toEqual(bytes.subarray(offset, offset + length));
        expect(cache.size).toBeLessThanOrEqual(12);
      }
    }
    await expect(read(cache, source, 16, 1)).rejects.toEqual(status("OUT_OF_RANGE"));
  });

  test.each([
    [0, 8],
    [4, 0],
    [4, 4],
  ])("goes straight to the fetcher with blocks of %i and a capacity of %i", async (blockSize, capacity) => {
    const [cache, source] = [new BlockCache({ blockSize, capacity }), sourceOf(noise(16))];
    for (const offset of [1, 1]) await read(cache, source, offset, 5);
    expect([source.fetched, cache.size]).toEqual([[1, 1], 0]);
  });

  test("shares a fetch between readers, and evicts the block that was used longest ago", async () => {
    const [cache, source] = [new BlockCache({ blockSize: 4, capacity: 8 }), sourceOf(noise(16))];
    await Promise.all([0, 1, 2].map((offset) => read(cache, source, offset, 1)));
    for (const offset of [4, 0, 8, 0, 4]) await read(cache, source, offset, 1);
    expect(source.fetched).toEqual([0, 4, 8, 4]);
  });

  test("fetches again after a failure, which does not fail another reader", async () => {
    const [cache, source] = [new BlockCache({ blockSize: 4, capacity: 8 }), sourceOf(noise(16))];
    const failing = { ...source, fetch: () => Promise.reject(new Error("cancelled")) };
    const outcomes = await Promise.allSettled([read(cache, failing, 0, 4), read(cache, source, 0, 4)]);
    expect(outcomes).toMatchObject([{ status: "rejected" }, { value: noise(4) }]);
  });

  test("drops the whole file for one stale block, or a new signature", async () => {
    let time = 0;
    const cache = new BlockCache({ blockSize: 4, capacity: 16, maxAge: 10, now: () => time });
    const source = sourceOf(noise(16));
    for (const [now, offset] of [
      [0, 0],
      [5, 4],
      [10, 0],
      [11, 0],
      [11, 4],
    ]) {
      time = now;
      await read(cache, source, offset, 1);
    }
    expect(source.fetched).toEqual([0, 4, 0, 4]);
    expect(await read(cache, sourceOf(noise(16, 9), "2"), 0, 4)).toEqual(noise(4, 9));
    expect(cache.size).toBe(4);
  });

  test("a short block before a cached one is INTERNAL", async () => {
    const cache = new BlockCache({ blockSize: 4, capacity: 16 });
    await read(cache, sourceOf(noise(16)), 8, 4);
    await expect(read(cache, sourceOf(noise(2)), 0, 1)).rejects.toEqual(status("INTERNAL"));
  });

  test("a block that is evicted while it is fetched is delivered, but not kept", async () => {
    const [cache, source] = [new BlockCache({ blockSize: 4, capacity: 16 }), sourceOf(noise(16))];
    const reading = read(cache, source, 0, 4);
    cache.removeFile("file");
    expect([await reading, cache.size]).toEqual([noise(4), 0]);
  });
});

describe("the expiring cache", () => {
  test("keeps an item up to its maximum age, which only setting it renews", () => {
    let time = 0;
    const cache = new ExpiringCache<number>(10, 0, () => time);
    for (const key of ["a", "b"]) cache.set(key, 1);
    time = 10;
    expect(cache.get("a")).toBe(1);
    cache.set("b", 2);
    time = 11;
    expect([cache.get("a"), cache.get("b")]).toEqual([undefined, 2]);
  });

  test("evicts the item that was used longest ago, and with a maximum age of 0 keeps nothing", () => {
    const [cache, none] = [new ExpiringCache<number>(Infinity, 2), new ExpiringCache<number>(0, 0, () => 0)];
    for (const key of ["a", "b"]) cache.set(key, 1);
    cache.get("a");
    cache.set("c", 1);
    none.set("a", 1);
    expect([cache.get("a"), cache.get("b"), cache.get("c"), none.get("a")]).toEqual([1, undefined, 1, undefined]);
  });

  test("stores neither a failure nor a result that was overtaken", async () => {
    const cache = new ExpiringCache<number>(Infinity, 0);
    await expect(cache.getOrCompute("a", () => Promise.reject(new Error("down")))).rejects.toThrow("down");
    const overtaken = cache.getOrCompute("a", async () => 1);
    cache.delete("a");
    expect([await overtaken, await cache.getOrCompute("a", () => 2), await cache.getOrCompute("a", () => 3)]).toEqual([
      1, 2, 2,
    ]);
  });
});
