import {
  byteStringToBytes,
  decodeNumbers,
  ensure,
  INDEX_TYPES,
  indices,
  invalidArgument,
  partialSizeOf,
  textToByteString,
  UNKNOWN,
  withRank,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { joinRows, quoted, splitRows, stringsOf, vectorOf } from "./elements.ts";

const REPLACEMENT = 0xfffd;
const ERRORS = attr.choice(["strict", "replace", "ignore"], "replace");
const SPLIT_TYPE = attr.type(INDEX_TYPES, "int64");

/** Stands for bytes that encode no character. */
const MALFORMED = -1;

const isSurrogate = (point: number) => point >= 0xd800 && point < 0xe000;
const isInRange = (point: number) => point >= 0 && point <= 0x10ffff;
const isNoncharacter = (point: number) => (point & 0xfffe) === 0xfffe || (point >= 0xfdd0 && point <= 0xfdef);

function checkReplacement(point: number): void {
  ensure(isInRange(point), () => `attr replacement_char is ${point}, but must be in [0, 0x10ffff]`);
}

type Decoder = (text: string) => number[];

function decodeUtf32(text: string, isLittleEndian: boolean): number[] {
  const view = new DataView(byteStringToBytes(text).buffer);
  return indices(Math.ceil(text.length / 4)).map((at) => {
    const point = 4 * at + 4 <= text.length ? view.getInt32(4 * at, isLittleEndian) : MALFORMED;
    return isInRange(point) && !isSurrogate(point) ? point : MALFORMED;
  });
}

function platformDecoder(label: string): Decoder {
  const decoder = new TextDecoder(label, { ignoreBOM: true });
  const decode: Decoder = (text) =>
    Array.from(decoder.decode(byteStringToBytes(text)), (character) => {
      const point = character.codePointAt(0) as number;
      return point === REPLACEMENT ? MALFORMED : point;
    });
  // The platform marks errors with U+FFFD, so the real ones are cut out before it sees them.
  const real = { "utf-8": "\xef\xbf\xbd", "utf-16be": "\xff\xfd", "utf-16le": "\xfd\xff" }[decoder.encoding];
  if (real === undefined) return decode;
  const unit = real.length === 2 ? 2 : 1;
  return (text) => {
    const runs: number[][] = [];
    let start = 0;
    for (let at = text.indexOf(real); at >= 0; at = text.indexOf(real, at + 1)) {
      if (at % unit !== 0) continue;
      runs.push(decode(text.slice(start, at)), [REPLACEMENT]);
      start = at + real.length;
    }
    return [...runs, decode(text.slice(start))].flat();
  };
}

/** The web's labels give ASCII, Latin-1 and plain UTF-16 other meanings, and lack UTF-32. */
function decoderFor(encoding: string): Decoder {
  const name = encoding.toLowerCase().replace(/[-_ ]/g, "");
  if (name === "latin1" || name === "iso88591") return (text) => [...byteStringToBytes(text)];
  if (name.endsWith("ascii"))
    return (text) => [...byteStringToBytes(text)].map((byte) => (byte < 128 ? byte : MALFORMED));
  const [isWide, bits, order] = /^utf(16|32)(be|le)?$/.exec(name) ?? [];
  if (isWide) {
    const [big, little] = ["be", "le"].map((end): Decoder => {
      return bits === "16" ? platformDecoder(`utf-16${end}`) : (text) => decodeUtf32(text, end === "le");
    });
    if (order) return order === "be" ? big : little;
    return (text) => {
      const points = (text.startsWith("\xff\xfe") ? little : big)(text);
      return points[0] === 0xfeff ? points.slice(1) : points;
    };
  }
  try {
    return platformDecoder(encoding);
  } catch {
    throw invalidArgument(`attr input_encoding is "${encoding}", but must be a known encoding, such as "UTF-8"`);
  }
}

export const UnicodeDecode = defineOp("UnicodeDecode", {
  inputs: { input: "string" },
  outputs: { row_splits: "Tsplits", char_values: "int32" },
  attrs: {
    input_encoding: attr.string(),
    errors: ERRORS,
    replacement_char: attr.int(REPLACEMENT),
    replace_control_characters: attr.bool(false),
    Tsplits: SPLIT_TYPE,
  },
  shape: ({ input }, { replacement_char }) => {
    checkReplacement(replacement_char);
    const count = partialSizeOf(input.shape);
    return [[count === UNKNOWN ? UNKNOWN : count + 1], [UNKNOWN]];
  },
  host: ({ input }, { input_encoding, errors, replacement_char, replace_control_characters, Tsplits }) => {
    const decode = decoderFor(input_encoding);
    const least = replace_control_characters ? 0x20 : 0;
    const rows = stringsOf(input).map((text) => {
      const points = decode(text);
      const isAccepted = errors !== "strict" || !points.includes(MALFORMED);
      ensure(isAccepted, () => `input holds ${quoted(text)}, which is not valid ${input_encoding}`);
      if (errors === "ignore") return points.filter((point) => point >= least);
      return points.map((point) => (point >= least ? point : replacement_char));
    });
    return joinRows(rows, "int32", Tsplits).reverse();
  },
  gradient: null,
});

const bigEndian = (unit: number) => String.fromCharCode(unit >> 8, unit & 0xff);

const ENCODERS = {
  "UTF-8": textToByteString,
  "UTF-16-BE": (text: string) => text.replace(/./gs, (unit) => bigEndian(unit.charCodeAt(0))),
  "UTF-32-BE": (text: string) =>
    text.replace(/./gsu, (character) => {
      const point = character.codePointAt(0) as number;
      return bigEndian(point >> 16) + bigEndian(point & 0xffff);
    }),
};

export const UnicodeEncode = defineOp("UnicodeEncode", {
  inputs: { input_values: "int32", input_splits: "Tsplits" },
  outputs: { output: "string" },
  attrs: {
    errors: ERRORS,
    output_encoding: attr.choice(["UTF-8", "UTF-16-BE", "UTF-32-BE"]),
    replacement_char: attr.int(REPLACEMENT),
    Tsplits: SPLIT_TYPE,
  },
  shape: ({ input_values, input_splits }, { replacement_char }) => {
    checkReplacement(replacement_char);
    withRank(input_values.shape, 1, "input_values");
    return [Math.max(withRank(input_splits.shape, 1, "input_splits")[0] - 1, UNKNOWN)];
  },
  host: ({ input_values, input_splits }, { errors, output_encoding, replacement_char }) => {
    const characters = Array.from(decodeNumbers(input_values), (point) => {
      if (isInRange(point) && !isSurrogate(point) && !isNoncharacter(point)) return String.fromCodePoint(point);
      ensure(errors !== "strict", () => `input_values holds ${point}, which is not a Unicode character`);
      if (errors === "replace") return String.fromCodePoint(replacement_char);
      return isInRange(point) ? String.fromCodePoint(point) : "";
    });
    const rows = splitRows(characters, decodeNumbers(input_splits), "input_splits");
    const encoded = rows.map((row) => ENCODERS[output_encoding](row.join("")));
    return vectorOf("string", encoded);
  },
  gradient: null,
});
