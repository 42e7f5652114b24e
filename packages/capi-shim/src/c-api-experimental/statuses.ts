import { TF_INTERNAL } from "../constants.ts";
import { readString } from "../convention/arguments.ts";
import { plain } from "../convention/functions.ts";
import { live } from "../convention/misuse.ts";
import { TF_Status } from "../objects/status.ts";

/** Sets `TF_INTERNAL`. */
export const TF_MakeInternalErrorStatus = plain("TF_MakeInternalErrorStatus", (status: TF_Status, errMsg: string) =>
  live(TF_Status, status).set(TF_INTERNAL, readString(errMsg)),
);
