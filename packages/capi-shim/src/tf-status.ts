// tensorflow/c/tf_status.h
import { STATUS_CODES, type StatusCode } from "@eagerflow/core/tensor";
import { type TF_Code, TF_OK } from "./constants.ts";
import { readFunction, readInteger, readString } from "./convention/arguments.ts";
import { deleter, plain } from "./convention/functions.ts";
import { live } from "./convention/misuse.ts";
import { TF_Status } from "./objects/status.ts";

/** Linux's values of `errno`, by the code that each stands for. The rest are `UNKNOWN`. */
const ERRNOS: Partial<Record<StatusCode, readonly number[]>> = {
  OK: [0],
  CANCELLED: [125],
  INVALID_ARGUMENT: [7, 14, 22, 25, 29, 33, 36, 60, 84, 88, 89, 91, 92],
  DEADLINE_EXCEEDED: [62, 110],
  NOT_FOUND: [2, 3, 6, 19],
  ALREADY_EXISTS: [17, 99, 114],
  PERMISSION_DENIED: [1, 13, 30],
  RESOURCE_EXHAUSTED: [12, 23, 24, 28, 31, 61, 63, 87, 105, 122],
  FAILED_PRECONDITION: [9, 10, 15, 16, 20, 21, 26, 32, 39, 98, 106, 107, 108],
  ABORTED: [35, 116],
  OUT_OF_RANGE: [27, 34, 75],
  UNIMPLEMENTED: [18, 38, 93, 94, 95, 96, 97],
  UNAVAILABLE: [4, 11, 37, 64, 67, 100, 101, 102, 103, 104, 111, 112, 113],
};

/** A status that is `TF_OK`. */
export const TF_NewStatus = (): TF_Status => new TF_Status();

/** Frees the status. */
export const TF_DeleteStatus = deleter("TF_DeleteStatus", TF_Status);

/** Replaces the code and the message, and drops any payloads. `TF_OK` has no message. */
export const TF_SetStatus = plain("TF_SetStatus", (s: TF_Status, code: TF_Code, msg: string | null) =>
  live(TF_Status, s).set(readInteger(code), readString(msg ?? "")),
);

/** Attaches a value to a failure. It does nothing to `TF_OK`. */
export const TF_SetPayload = plain("TF_SetPayload", (s: TF_Status, key: string, value: string): void => {
  if (live(TF_Status, s).code !== TF_OK) s.payloads.set(readString(key), readString(value));
});

/** Calls `visitor` with each payload. */
export const TF_ForEachPayload = plain(
  "TF_ForEachPayload",
  <Capture>(s: TF_Status, visitor: (key: string, value: string, capture: Capture) => void, capture: Capture): void => {
    readFunction(visitor);
    for (const [key, value] of [...live(TF_Status, s).payloads]) visitor(key, value, capture);
  },
);

/** Sets the code that a Linux `errno` stands for, with a message that starts with `context`. */
export const TF_SetStatusFromIOError = plain(
  "TF_SetStatusFromIOError",
  (s: TF_Status, error_code: number, context: string) => {
    const errno = readInteger(error_code);
    const code = STATUS_CODES.find((candidate) => ERRNOS[candidate]?.includes(errno)) ?? "UNKNOWN";
    live(TF_Status, s).set(STATUS_CODES.indexOf(code), `${readString(context)}; errno ${errno}`);
  },
);

/** The status's code, which is `TF_OK` if nothing failed. */
export const TF_GetCode = plain("TF_GetCode", (s: TF_Status): TF_Code => live(TF_Status, s).code);

/** The failure's message, or `""`. */
export const TF_Message = plain("TF_Message", (s: TF_Status) => live(TF_Status, s).message);
