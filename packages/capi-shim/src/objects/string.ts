import { TF_TSTR_LARGE, TF_TSTR_SMALL, type TF_TString_Type } from "../constants.ts";
import { unexpected } from "../convention/misuse.ts";

/** A string of bytes. `TF_StringInit` makes one of any `{}`. */
export type TF_TString = object;

/** `sizeof(TF_TString)`, which is what an element of a string tensor counts for. */
export const TSTRING_SIZE = 24;
/** The longest string that C keeps inside the struct. */
export const SMALL_CAPACITY = 22;

interface Contents {
  readonly bytes: Uint8Array;
  readonly type: TF_TString_Type;
}

const CONTENTS = Symbol("TF_TString");
const NO_BYTES = new Uint8Array();

type Cell = { [CONTENTS]?: Contents };

export function contentsOf(string: TF_TString): Contents {
  const contents = (string as Cell | null)?.[CONTENTS];
  if (contents === undefined) throw unexpected("a TF_TString that TF_StringInit has set up", string);
  return contents;
}

/** Makes `cell` a string that holds `bytes` themselves. */
export function holdBytes(
  cell: TF_TString,
  bytes: Uint8Array = NO_BYTES,
  type: TF_TString_Type = bytes.length > SMALL_CAPACITY ? TF_TSTR_LARGE : TF_TSTR_SMALL,
): TF_TString {
  (cell as Cell)[CONTENTS] = { bytes, type };
  return cell;
}
