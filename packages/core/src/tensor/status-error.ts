/** TensorFlow's status codes. A code's position is its value in `TF_Code`. */
export const STATUS_CODES = [
  "OK",
  "CANCELLED",
  "UNKNOWN",
  "INVALID_ARGUMENT",
  "DEADLINE_EXCEEDED",
  "NOT_FOUND",
  "ALREADY_EXISTS",
  "PERMISSION_DENIED",
  "RESOURCE_EXHAUSTED",
  "FAILED_PRECONDITION",
  "ABORTED",
  "OUT_OF_RANGE",
  "UNIMPLEMENTED",
  "INTERNAL",
  "UNAVAILABLE",
  "DATA_LOSS",
  "UNAUTHENTICATED",
] as const;

/** TensorFlow's kinds of failure: a `TF_Code` without its prefix. */
export type StatusCode = (typeof STATUS_CODES)[number];

/** Every failure that the library reports. `code` is a `TF_Code` name without the prefix. */
export class StatusError extends Error {
  /** Always `"StatusError"`. */
  override readonly name = "StatusError";
  /** The kind of failure, such as `"INVALID_ARGUMENT"`. */
  readonly code: StatusCode;

  constructor(code: StatusCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function invalidArgument(message: string): StatusError {
  return new StatusError("INVALID_ARGUMENT", message);
}

/** Throws `INVALID_ARGUMENT` unless `condition` holds. The message is built only on failure. */
export function ensure(condition: unknown, message: () => string): asserts condition {
  if (!condition) throw invalidArgument(message());
}

/** Anything thrown, as a `StatusError`. */
export function toStatusError(error: unknown, code: StatusCode = "INTERNAL"): StatusError {
  if (error instanceof StatusError) return error;
  return new StatusError(code, error instanceof Error ? error.message : String(error), { cause: error });
}
