// What C leaves undefined is thrown, and never put in a status.
import { StatusError } from "@eagerflow/core/tensor";

/** A broken precondition, on its way to the exported function that will add its name. */
export class Misuse extends StatusError {
  constructor(message: string) {
    super("INVALID_ARGUMENT", message);
  }
}

/** An object that C code holds by pointer. */
export abstract class Opaque {
  /** The C type's name. */
  abstract readonly kind: string;
  /** @internal */
  isDeleted = false;

  /** @internal Frees what it holds, when it is deleted. */
  release(): void {}
}

function describe(given: unknown): string {
  if (given instanceof Opaque) return `a ${given.kind}`;
  if (given instanceof Promise) return "a promise; await it";
  if (Array.isArray(given)) return "an array";
  if (typeof given === "object" && given !== null) return "another kind of object";
  return typeof given === "function" ? "a function" : typeof given === "string" ? `"${given}"` : String(given);
}

export function unexpected(expected: string, given: unknown): Misuse {
  return new Misuse(`expected ${expected}, but was given ${describe(given)}`);
}

export function deleted(kind: string): Misuse {
  return new Misuse(`the ${kind} has been deleted`);
}

export interface OpaqueClass<Instance extends Opaque> {
  readonly kind: string;
  new (...args: never[]): Instance;
}

/** `given`, checked to be of the class and not yet deleted. */
export function live<Instance extends Opaque>(type: OpaqueClass<Instance>, given: Instance): Instance {
  if (!(given instanceof type)) throw unexpected(`a ${type.kind}`, given);
  if (given.isDeleted) throw deleted(type.kind);
  return given;
}

/** Deletes `given`, unless it is null. */
export function destroy<Instance extends Opaque>(type: OpaqueClass<Instance>, given: Instance | null): void {
  if (given === null) return;
  live(type, given).isDeleted = true;
  given.release();
}
