// Strings into tokens, and tokens into n-grams.
import type { TensorInfo } from "../../table/index.ts";
import {
  decodeNumbers,
  ensure,
  type HostTensor,
  hostTensor,
  INDEX_TYPES,
  indices,
  type PartialShape,
  textToByteString,
  UNKNOWN,
  withRank,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { isSpace, joinRows, splitRows, stringsOf, vectorOf } from "./elements.ts";

const SPARSE_OUTPUTS = { indices: "int64", values: "string", shape: "int64" } as const;

function sparseShapes(input: TensorInfo, separator: TensorInfo, name: string): PartialShape[] {
  withRank(input.shape, 1, "input");
  withRank(separator.shape, 0, name);
  return [[UNKNOWN, 2], [UNKNOWN], [2]];
}

function splitEach(input: HostTensor, split: (text: string) => string[]): HostTensor[] {
  const [coordinates, tokens]: [number[], string[]] = [[], []];
  let width = 0;
  for (const [row, text] of stringsOf(input).entries()) {
    const parts = split(text);
    for (const [column, token] of parts.entries()) {
      coordinates.push(row, column);
      tokens.push(token);
    }
    width = Math.max(width, parts.length);
  }
  const denseShape = vectorOf("int64", [input.shape[0], width]);
  return [hostTensor("int64", [tokens.length, 2], coordinates), vectorOf("string", tokens), denseShape];
}

export const StringSplit = defineOp("StringSplit", {
  inputs: { input: "string", delimiter: "string" },
  outputs: SPARSE_OUTPUTS,
  attrs: { skip_empty: attr.bool(true) },
  shape: ({ input, delimiter }) => sparseShapes(input, delimiter, "delimiter"),
  host: ({ input, delimiter }, { skip_empty }) => {
    const [bytes] = stringsOf(delimiter);
    const anyByte = bytes.length <= 1 ? bytes : new RegExp(`[${bytes.replace(/\W/g, "\\$&")}]`);
    return splitEach(input, (text) => (text ? text.split(anyByte).filter((token) => token || !skip_empty) : []));
  },
  gradient: null,
});

/** The words of `text`. After `limit` of them, the rest is one more, even if it is empty. */
function splitWords(text: string, limit: number): string[] {
  const words: string[] = [];
  let at = 0;
  while (true) {
    while (at < text.length && isSpace(text[at])) at++;
    if (words.length === limit) return [...words, text.slice(at)];
    if (at === text.length) return words;
    const start = at;
    while (at < text.length && !isSpace(text[at])) at++;
    words.push(text.slice(start, at));
  }
}

export const StringSplitV2 = defineOp("StringSplitV2", {
  inputs: { input: "string", sep: "string" },
  outputs: SPARSE_OUTPUTS,
  attrs: { maxsplit: attr.int(-1) },
  shape: ({ input, sep }) => sparseShapes(input, sep, "sep"),
  host: ({ input, sep }, { maxsplit }) => {
    const [separator] = stringsOf(sep);
    return splitEach(input, (text) => {
      if (maxsplit === 0) return [text];
      if (separator === "") return splitWords(text, maxsplit);
      const parts = text.split(separator);
      if (maxsplit > 0 && parts.length > maxsplit) parts.push(parts.splice(maxsplit).join(separator));
      return parts;
    });
  },
  gradient: null,
});

export const StringNGrams = defineOp("StringNGrams", {
  inputs: { data: "string", data_splits: "Tsplits" },
  outputs: { ngrams: "string", ngrams_splits: "Tsplits" },
  attrs: {
    separator: attr.string(),
    ngram_widths: attr.ints(undefined, 0),
    left_pad: attr.string(),
    right_pad: attr.string(),
    pad_width: attr.int(),
    preserve_short_sequences: attr.bool(),
    Tsplits: attr.type(INDEX_TYPES, "int64"),
  },
  shape: ({ data, data_splits }, { ngram_widths }) => {
    withRank(data.shape, 1, "data");
    const arePositive = ngram_widths.every((width) => width > 0);
    ensure(arePositive, () => `attr ngram_widths is [${ngram_widths}], but must be positive`);
    return [[UNKNOWN], withRank(data_splits.shape, 1, "data_splits")];
  },
  host: ({ data, data_splits }, attrs) => {
    if (data.shape[0] === 0 && data_splits.shape[0] === 0) return [data, data_splits];
    const { pad_width, ngram_widths, preserve_short_sequences } = attrs;
    const [separator, left, right] = [attrs.separator, attrs.left_pad, attrs.right_pad].map(textToByteString);
    const ngramsOf = (tokens: string[], width: number) => {
      const padding = pad_width < 0 ? width - 1 : Math.min(pad_width, width - 1);
      const padded = new Array<string>(padding).fill(left).concat(tokens, new Array<string>(padding).fill(right));
      return indices(padded.length - width + 1).map((start) => padded.slice(start, start + width).join(separator));
    };
    const rows = splitRows(stringsOf(data), decodeNumbers(data_splits), "data_splits").map((tokens) => {
      // With no tokens at all, TensorFlow does not make n-grams of padding alone.
      const ngrams = data.shape[0] === 0 ? [] : ngram_widths.flatMap((width) => ngramsOf(tokens, width));
      if (ngrams.length > 0 || tokens.length === 0 || !preserve_short_sequences) return ngrams;
      ensure(pad_width >= 0, () => `attr pad_width is ${pad_width}, but must be at least 0 when ngram_widths is empty`);
      return ngramsOf(tokens, tokens.length + 2 * pad_width);
    });
    return joinRows(rows, "string", attrs.Tsplits);
  },
  gradient: null,
});
