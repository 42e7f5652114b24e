import { type DType, decodeNumbers, ensure, hostTensor } from "../../tensor/index.ts";

/** How many steps of `delta` from `start` stay short of `limit`. Integers are given as bigints. */
export function rangeLength(
  start: number | bigint,
  limit: number | bigint,
  delta: number | bigint,
  dtype: DType,
): number {
  ensure(
    delta > 0 ? start <= limit : delta < 0 && start >= limit,
    () => `delta is ${delta}, but must lead from start ${start} to limit ${limit}`,
  );
  if (typeof delta === "bigint") {
    const span = BigInt(limit) - BigInt(start);
    return Number(span / delta) + (span % delta === 0n ? 0 : 1);
  }
  // Each step is rounded to the dtype, which decides whether a limit such as 0.3 is reached.
  const round = dtype === "float32" ? Math.fround : (value: number) => decodeNumbers(hostTensor(dtype, [], [value]))[0];
  const length = Math.ceil(Math.abs(round(round(Number(limit) - Number(start)) / delta)));
  ensure(Number.isFinite(length), () => `start ${start}, limit ${limit} and delta ${delta} must give a finite length`);
  return length;
}
