// Clocks, temporary files and shared libraries.
import { newTemporaryFile, temporaryDirectory } from "@eagerflow/core/extend";
import { readString } from "../convention/arguments.ts";
import { plain, reporting, waiting } from "../convention/functions.ts";
import { live, unexpected } from "../convention/misuse.ts";
import { TF_StringStream } from "../objects/files.ts";
import { TF_Library } from "../objects/library.ts";

/** The system's directory for temporary files; or in a browser, one in memory. */
export const TF_GetLocalTempDirectories = (): TF_StringStream => new TF_StringStream([temporaryDirectory()]);

/** A name that no other call gives. On a disk the file exists, and is empty. */
export const TF_GetTempFileName = plain("TF_GetTempFileName", (extension: string): string => {
  if (/[/\\\0]/.test(readString(extension))) throw unexpected("an extension with no slashes", extension);
  return newTemporaryFile(extension);
});

/** The time since 1970. It never goes back. */
export const TF_NowNanos = (): bigint =>
  BigInt(Math.round(performance.timeOrigin * 1e3)) * 1000n + BigInt(Math.round(performance.now() * 1e6));

/** The time since 1970. */
export const TF_NowMicros = (): bigint => TF_NowNanos() / 1000n;

/** The time since 1970. */
export const TF_NowSeconds = (): bigint => TF_NowNanos() / 1_000_000_000n;

/** Imports the ES module at a path or URL, and calls nothing in it. */
export const TF_LoadSharedLibrary = waiting("TF_LoadSharedLibrary", null, (library_filename: string) =>
  TF_Library.load(library_filename),
);

/** What the module exports under that name. */
export const TF_GetSymbolFromLibrary = reporting(
  "TF_GetSymbolFromLibrary",
  null,
  (handle: TF_Library, symbol_name: string) => live(TF_Library, handle).symbol(readString(symbol_name)),
);
