// Strings into tokens, and tokens into n-grams.
import type { TensorInfo } from "../../table/index.ts";
import {
  decodeNumbers,
  ensure,
  type HostTensor,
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

/** `split` appends a string's tokens to those of the strings before it. */
function splitEach(input: HostTensor, split: (text: string, tokens: string[]) => void): HostTensor[] {
  const tokens: string[] = [];
  const ends = stringsOf(input).map((text) => {
    split(text, tokens);
    return tokens.length;
  });
  const coordinates = new BigInt64Array(2 * tokens.length);
  // Writing only the low halves makes no `bigint`.
  const halves = new Int32Array(coordinates.buffer);
  let width = 0;
  for (let row = 0, at = 0; row < ends.length; row++) {
    width = Math.max(width, ends[row] - at);
    for (let column = 0; at < ends[row]; at++, column++) {
      halves[4 * at] = row;
      halves[4 * at + 2] = column;
    }
  }
  return [
    { dtype: "int64", shape: [tokens.length, 2], data: coordinates },
    { dtype: "string", shape: [tokens.length], data: tokens },
    vectorOf("int64", [input.shape[0], width]),
  ];
}

function splitEachInto(input: HostTensor, split: (text: string) => string[]): HostTensor[] {
  return splitEach(input, (text, tokens) => {
    for (const token of split(text)) tokens.push(token);
  });
}

export const StringSplit = defineOp("StringSplit", {
  inputs: { input: "string", delimiter: "string" },
  outputs: SPARSE_OUTPUTS,
  attrs: { skip_empty: attr.bool(true) },
  shape: ({ input, delimiter }) => sparseShapes(input, delimiter, "delimiter"),
  host: ({ input, delimiter }, { skip_empty }) => {
    const [bytes] = stringsOf(delimiter);
    if (bytes === "") return splitEachInto(input, (text) => text.split(""));
    const isDelimiter = new Array<boolean>(256).fill(false);
    for (const byte of bytes) isDelimiter[byte.charCodeAt(0)] = true;
    return splitEach(input, (text, tokens) => {
      if (text === "") return;
      for (let start = 0, end = 0; end <= text.length; end++) {
        if (end < text.length && !isDelimiter[text.charCodeAt(end)]) continue;
        if (end > start || !skip_empty) tokens.push(text.slice(start, end));
        start = end + 1;
      }
    });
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
    return splitEachInto(input, (text) => {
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
