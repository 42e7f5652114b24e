// How values of the IR's types sit in Wasm's. A vector always has four lanes, so a 64-bit one takes two registers.
// A `bool` is 0 or 1 as a scalar, and a 32-bit mask in a lane.
import type { Constant, ScalarType } from "@eagerflow/core/ir";
import { type Code, F32, F64, I32, I32_SUB, I64, i32, i64, littleEndian, simd } from "./encoder.ts";

export const LANES = 4;
export const EACH_LANE: readonly number[] = [0, 1, 2, 3];

/** The code that pushes each register of a value, with no other effect. */
export type Value = readonly Code[];

export function isWide(type: ScalarType): boolean {
  return type.endsWith("64");
}

/** 0 to 3 for i32, i64, f32 and f64: the order in which Wasm numbers related instructions. */
export function ordinalOf(type: ScalarType): number {
  return (type.startsWith("float") ? 2 : 0) + (isWide(type) ? 1 : 0);
}

export function wasmTypeOf(type: ScalarType): number {
  return [I32, I64, F32, F64][ordinalOf(type)];
}

/** One entry for each register of a vector. */
export function registersOf<Item>(type: ScalarType, make: (register: number) => Item): Item[] {
  return isWide(type) ? [make(0), make(1)] : [make(0)];
}

export function literal({ type, value }: Constant): Code {
  if (typeof value === "bigint") return i64(value);
  if (type === "float32") return [0x43, littleEndian(Float32Array.of(value as number))];
  if (type === "float64") return [0x44, littleEndian(Float64Array.of(value as number))];
  return i32(value as number);
}

export function splat(type: ScalarType, scalar: Code): Code {
  return [type === "bool" ? [i32(0), scalar, I32_SUB] : scalar, simd(0x11 + ordinalOf(type))];
}

/** Not for `bool`. */
export function extractLane(type: ScalarType, vector: Value, lane: number): Code {
  const perRegister = LANES / vector.length;
  return [vector[Math.floor(lane / perRegister)], simd(0x1b + 2 * ordinalOf(type)), lane % perRegister];
}

/** The registers of a vector with these lanes. Not for `bool`. */
export function fromLanes(type: ScalarType, lanes: readonly Code[]): Code[] {
  const perRegister = isWide(type) ? 2 : 4;
  return registersOf(type, (register) =>
    lanes
      .slice(register * perRegister, (register + 1) * perRegister)
      .map((lane, position) =>
        position === 0 ? splat(type, lane) : [lane, simd(0x1c + 2 * ordinalOf(type)), position],
      ),
  );
}
