// Between strings and numbers or raw bytes.
import {
  allocateHostData,
  byteStringToBytes,
  bytesOf,
  COMPLEX_TYPES,
  DTYPES,
  decodeNumbers,
  ensure,
  FLOAT_TYPES,
  hostTensor,
  INEXACT_TYPES,
  indices,
  isComplex,
  isFloat,
  isInteger,
  NUMBER_TYPES,
  partCount,
  SIGNED_TYPES,
  sizeOf,
  type TypedArray,
  UNKNOWN,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { mapStrings, PER_STRING, quoted, stringsOf } from "./elements.ts";
import { formatMagnitude, readNumber } from "./number-formats.ts";

export const AsString = defineOp("AsString", {
  inputs: { input: "T" },
  outputs: { output: "string" },
  attrs: {
    T: attr.type([...NUMBER_TYPES, "bool", "string"]),
    precision: attr.int(-1),
    scientific: attr.bool(false),
    shortest: attr.bool(false),
    width: attr.int(-1),
    // One of the flags of C's printf.
    fill: attr.choice(["", " ", "0", "+", "-", "#"], ""),
  },
  shape: ({ input }, { T, precision, scientific, shortest }) => {
    ensure(!(scientific && shortest), () => "scientific and shortest cannot both be true");
    ensure(
      INEXACT_TYPES.includes(T) || !(scientific || shortest || precision >= 0),
      () => `input is ${T}, but must be a float for precision, scientific or shortest`,
    );
    return input.shape;
  },
  host: ({ input }, { T, precision, scientific, shortest, width, fill }) => {
    const pad = (text: string) => (fill === "-" ? text.padEnd(width) : text.padStart(width));
    const signed = (isNegative: boolean, digits: string) => {
      const showsPlus = (fill === "+" || fill === " ") && DTYPES[T].kind !== "unsigned";
      const sign = isNegative ? "-" : showsPlus ? fill : "";
      return pad(sign + (fill === "0" && /\d/.test(digits) ? digits.padStart(width - sign.length, "0") : digits));
    };
    const style = shortest ? "g" : scientific ? "e" : "f";
    const print = (value: number | bigint | string): string => {
      if (typeof value === "string") return pad(value);
      if (T === "bool") return value ? "true" : "false";
      if (typeof value === "bigint" || isInteger(T)) return signed(value < 0, String(value < 0 ? -value : value));
      if (!Number.isFinite(value)) return signed(value < 0, Number.isNaN(value) ? "nan" : "inf");
      const digits = formatMagnitude(Math.abs(value), style, precision < 0 ? 6 : precision, fill === "#");
      return signed(value < 0 || Object.is(value, -0), digits);
    };
    const parts = Array.from<number | bigint | string, string>(isFloat(T) ? decodeNumbers(input) : input.data, print);
    const pairs = () => indices(parts.length / 2).map((at) => `(${parts[2 * at]},${parts[2 * at + 1]})`);
    return hostTensor("string", input.shape, isComplex(T) ? pairs() : parts);
  },
  gradient: null,
});

export const StringToNumber = defineOp("StringToNumber", {
  inputs: { string_tensor: "string" },
  outputs: { output: "out_type" },
  attrs: { out_type: attr.type(["float32", "float64", "int32", "int64", "uint32", "uint64"], "float32") },
  shape: ({ string_tensor }) => string_tensor.shape,
  host: ({ string_tensor }, { out_type }) =>
    mapStrings(string_tensor, out_type, (text) => {
      const value = readNumber(text, out_type);
      ensure(value !== undefined, () => `string_tensor holds ${quoted(text)}, which is not a valid ${out_type}`);
      return value;
    }),
  gradient: null,
});

export const EncodeBase64 = defineOp("EncodeBase64", {
  ...PER_STRING,
  outputs: { output: "string" },
  attrs: { pad: attr.bool(false) },
  host: ({ input }, { pad }) =>
    mapStrings(input, "string", (text) => {
      const encoded = btoa(text).replaceAll("+", "-").replaceAll("/", "_");
      return pad ? encoded : encoded.replaceAll("=", "");
    }),
});

export const DecodeBase64 = defineOp("DecodeBase64", {
  ...PER_STRING,
  outputs: { output: "string" },
  host: ({ input }) =>
    mapStrings(input, "string", (text) => {
      const isComplete = text.endsWith("=") ? text.length % 4 === 0 : text.length % 4 !== 1;
      const isValid = isComplete && /^[\w-]*={0,2}$/.test(text);
      ensure(isValid, () => `input holds ${quoted(text)}, which is not web-safe base64`);
      return atob(text.replaceAll("-", "+").replaceAll("_", "/"));
    }),
});

export const DecodeRaw = defineOp("DecodeRaw", {
  inputs: { bytes: "string" },
  outputs: { output: "out_type" },
  attrs: {
    out_type: attr.type([...FLOAT_TYPES, ...COMPLEX_TYPES, ...SIGNED_TYPES, "uint8", "uint16", "bool"]),
    little_endian: attr.bool(true),
  },
  shape: ({ bytes: { shape } }) => shape && [...shape, UNKNOWN],
  host: ({ bytes }, { out_type, little_endian }) => {
    const records = stringsOf(bytes);
    const [length, width] = [records[0]?.length ?? 0, DTYPES[out_type].bytes];
    const odd = records.find((record) => record.length !== length);
    ensure(
      odd === undefined,
      () => `bytes holds strings of ${length} and ${odd?.length} bytes, but they must be equal`,
    );
    ensure(
      length % width === 0,
      () => `bytes holds strings of ${length} bytes, but ${out_type} needs a multiple of ${width}`,
    );
    const shape = [...bytes.shape, length / width];
    const data = allocateHostData(out_type, sizeOf(shape));
    const raw = bytesOf(data as TypedArray);
    for (const [row, record] of records.entries()) raw.set(byteStringToBytes(record), row * length);
    const step = width / partCount(out_type);
    for (let at = 0; !little_endian && at < raw.length; at += step) raw.subarray(at, at + step).reverse();
    return out_type === "bool" ? hostTensor(out_type, shape, raw) : { dtype: out_type, shape, data };
  },
  gradient: null,
});
