import { RecentMap } from "@eagerflow/core/tensor";
import { expect, test } from "vitest";

test("a stream of new keys neither grows the cache nor pushes out a key in use", () => {
  const cache = new RecentMap<number>(8);
  const keys = Array.from({ length: 100 }, (_, index) => `passing ${index}`);
  let made = 0;
  for (const key of keys) {
    cache.obtain("steady", () => made++);
    cache.obtain(key, () => -1);
  }
  expect(made).toBe(1);
  expect(keys.filter((key) => cache.has(key))).toEqual(keys.slice(-7));
});

test("a loop over as many keys as it holds makes each once", () => {
  const cache = new RecentMap<number>(8);
  let made = 0;
  for (let step = 0; step < 80; step++) expect(cache.obtain(`${step % 8}`, () => made++)).toBe(step % 8);
});
