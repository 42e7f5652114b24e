import {
  ensure,
  formatShape,
  type PartialShape,
  partialSizeOf,
  type Shape,
  sizeOf,
  UNKNOWN,
} from "../../tensor/index.ts";

/** `target` with its one `-1`, if any, worked out from the elements of `source`. */
export function completeShape(source: PartialShape, target: Shape, name: string): Shape {
  const given = target.filter((size) => size !== UNKNOWN);
  ensure(
    given.length >= target.length - 1 && given.every((size) => size >= 0),
    () => `${name} is [${target}], but may have only one negative entry, which must be -1`,
  );
  if (partialSizeOf(source) === UNKNOWN || source === null) return target;
  // Zeros on both sides cancel, so [0, 6] can become [0, -1].
  const count = (shape: Shape) => sizeOf(given.includes(0) ? shape.filter((size) => size !== 0) : shape);
  const missing = Math.floor(count(source) / count(given));
  const result = target.map((size) => (size === UNKNOWN ? missing : size));
  ensure(
    sizeOf(result) === sizeOf(source) && (given.length === target.length || count(source) % count(given) === 0),
    () => `${name} is [${target}], but must hold the ${sizeOf(source)} elements of shape ${formatShape(source)}`,
  );
  return result;
}
