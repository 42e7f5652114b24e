// tensorflow/c/logging.h
import { formatMagnitude } from "@eagerflow/core/extend";
import { StatusError } from "@eagerflow/core/tensor";
import { TF_FATAL, type TF_LogLevel } from "./constants.ts";
import { type Int64, readFloat, readInt64, readInteger, readString } from "./convention/arguments.ts";
import { plain } from "./convention/functions.ts";

/** What a `printf` conversion takes. */
type Printable = Int64 | string | boolean | null;

const CONVERSION = /%([-+ #0]*)(\d+|\*)?(?:\.(\d*|\*))?(hh?|ll?|[zjtL])?([diuoxXcsfFeEgGp%])/g;
const RADIXES: Readonly<Record<string, number>> = { d: 10, i: 10, u: 10, o: 8, x: 16, p: 16 };
const MAX_WIDTH = 1024;

/** One number, as what goes before any padding zeros and what goes after them. */
function formatNumber(value: Printable, style: string, flags: string, precision: number | undefined, isWide: boolean) {
  const signOf = (isNegative: boolean) => (isNegative ? "-" : (["+", " "].find((flag) => flags.includes(flag)) ?? ""));
  if (style === "f" || style === "e" || style === "g") {
    const number = readFloat(value as number);
    const special = Number.isNaN(number) ? "nan" : "inf";
    const digits = Number.isFinite(number)
      ? formatMagnitude(Math.abs(number), style, precision ?? 6, flags.includes("#"))
      : special;
    return [signOf(number < 0 || Object.is(number, -0)), digits];
  }
  const given = BigInt(typeof value === "boolean" ? value : readInt64(value as Int64));
  const isSigned = style === "d" || style === "i";
  const integer = isSigned || given >= 0n ? given : BigInt.asUintN(isWide ? 64 : 32, given);
  const digits = (integer < 0n ? -integer : integer).toString(RADIXES[style]).padStart(precision ?? 1, "0");
  const isPrefixed = style === "p" || (flags.includes("#") && integer !== 0n && style !== "u");
  return [isSigned ? signOf(integer < 0n) : isPrefixed ? (style === "o" ? "0" : "0x") : "", digits];
}

/** C's `printf`. */
function format(template: string, values: Printable[]): string {
  const amount = (text: string) =>
    Math.min(text === "*" ? readInteger(values.shift() as number) : Number(text), MAX_WIDTH);
  return readString(template).replace(
    CONVERSION,
    (_, flags: string, widthText, precisionText, size, letter: string) => {
      if (letter === "%") return "%";
      const width = amount(widthText ?? "0");
      const precision = precisionText === undefined ? undefined : Math.max(amount(precisionText), 0);
      const value = values.shift() as Printable;
      const pad = (text: string) =>
        flags.includes("-") || width < 0 ? text.padEnd(Math.abs(width)) : text.padStart(width);
      if (letter === "s")
        return pad(readString((value as string) === null ? "(null)" : (value as string)).slice(0, precision));
      if (letter === "c")
        return pad(typeof value === "string" ? value : String.fromCharCode(readInteger(value as number)));
      const [prefix, digits] = formatNumber(value, letter.toLowerCase(), flags, precision, /[lzjt]/.test(size ?? ""));
      const isZeroPadded = flags.includes("0") && !flags.includes("-");
      const text = pad(prefix + (isZeroPadded ? digits.padStart(width - prefix.length, "0") : digits));
      return /[A-Z]/.test(letter) ? text.toUpperCase() : text;
    },
  );
}

const METHODS = ["info", "warn", "error", "error"] as const;

/** Writes to the console, formatting as `printf` does. `TF_FATAL` then throws, where C would abort. */
export const TF_Log = plain("TF_Log", (level: TF_LogLevel, fmt: string, ...values: Printable[]): void => {
  const [method, message] = [METHODS[readInteger(level)], format(fmt, values)];
  if (method !== undefined) console[method]("%s", message);
  if (level === TF_FATAL) throw new StatusError("INTERNAL", `TF_Log: ${message}`);
});

function verboseLogger(name: string) {
  return plain(name, (level: number, fmt: string, ...values: Printable[]): void => {
    const limit = Number(globalThis.process?.env?.TF_CPP_MAX_VLOG_LEVEL ?? 0);
    if (readInteger(level) <= limit) console.debug("%s", format(fmt, values));
  });
}

/** Writes to the console if `level` is at most the environment's `TF_CPP_MAX_VLOG_LEVEL`, which is 0 by default. */
export const TF_VLog = verboseLogger("TF_VLog");

/** `TF_VLog`. In C it writes only in a debug build, and here there is one build. */
export const TF_DVLog = verboseLogger("TF_DVLog");
