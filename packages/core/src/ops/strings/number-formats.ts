// Numbers as C prints and reads them. JavaScript rounds ties upwards and has fewer digits, so digits come from
// exact integer arithmetic.
import { type DType, integerLimits, isFloat } from "../../tensor/index.ts";
import { strip } from "./elements.ts";

/** The digits of `magnitude * 10 ** power`, rounded to a whole number with ties to even. */
function scaledDigits(magnitude: number, power: number): string {
  let [whole, denominator] = [magnitude, 10n ** BigInt(Math.max(-power, 0))];
  for (; !Number.isInteger(whole); whole *= 2) denominator *= 2n;
  const numerator = BigInt(whole) * 10n ** BigInt(Math.max(power, 0));
  const quotient = numerator / denominator;
  const roundsUp = 2n * (numerator % denominator) + (quotient & 1n) > denominator;
  return String(roundsUp ? quotient + 1n : quotient);
}

function withPoint(digits: string, decimals: number): string {
  const padded = digits.padStart(decimals + 1, "0");
  return `${padded.slice(0, padded.length - decimals)}.${padded.slice(padded.length - decimals)}`;
}

/** `%f`, `%e` or `%g` of a finite magnitude. `keepsPoint` is the flag `#`. */
export function formatMagnitude(magnitude: number, style: "f" | "e" | "g", precision: number, keepsPoint: boolean) {
  const fixed = (decimals: number) => withPoint(scaledDigits(magnitude, decimals), decimals);
  const trim = (text: string) => (keepsPoint ? text : text.replace(style === "g" ? /\.?0*$/ : /\.$/, ""));
  if (style === "f") return trim(fixed(precision));
  const decimals = style === "g" ? Math.max(precision - 1, 0) : precision;
  let exponent = Number(magnitude.toExponential(30).split("e")[1]);
  if (scaledDigits(magnitude, decimals - exponent).length > decimals + 1) exponent++;
  if (style === "g" && exponent >= -4 && exponent <= decimals) return trim(fixed(decimals - exponent));
  const significand = trim(withPoint(scaledDigits(magnitude, decimals - exponent), decimals));
  return `${significand}e${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(2, "0")}`;
}

const DECIMAL = /^(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/;
const HEXADECIMAL = /^0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?(?:p([+-]?\d+))?$/;

function readMagnitude(text: string): number | undefined {
  if (DECIMAL.test(text)) return Number(text);
  if (text === "inf" || text === "infinity") return Infinity;
  if (text === "nan") return Number.NaN;
  const [matched, whole, fraction = "", exponent = 0] = HEXADECIMAL.exec(text) ?? [];
  return matched ? Number.parseInt(whole + fraction, 16) * 2 ** (Number(exponent) - 4 * fraction.length) : undefined;
}

function readFloat(text: string): number | undefined {
  const magnitude = readMagnitude(text.toLowerCase().replace(/^[+-]/, ""));
  return magnitude !== undefined && text[0] === "-" ? -magnitude : magnitude;
}

function readInteger(text: string, dtype: DType): bigint | undefined {
  const [least, greatest] = integerLimits(dtype);
  if (!(least < 0n ? /^[+-]?\d+$/ : /^\+?\d+$/).test(text)) return undefined;
  const value = BigInt(text);
  return value >= least && value <= greatest ? value : undefined;
}

/** A number of `dtype`, with any white space around it. */
export function readNumber(text: string, dtype: DType): number | bigint | undefined {
  return isFloat(dtype) ? readFloat(strip(text)) : readInteger(strip(text), dtype);
}
