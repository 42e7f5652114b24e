// Targets for ops that parse, seeded with the cases that were recorded from TensorFlow.
import { crc32 } from "node:zlib";
import * as tf from "eagerflow";
import { type Case, inputValues, isRecordedTensor, readCases, toBytes } from "../../conformance/cases.ts";
import { FOLDER, filesIn, install } from "./files.ts";
import { consume, type Target } from "./target.ts";

const raw = tf.raw as unknown as Record<string, (keywords: object) => unknown>;
const decoder = new TextDecoder();
const cases = ["test/serving", "test/conformance"].flatMap((folder) =>
  [...readCases({ cases: folder, family: folder.endsWith("serving") ? "ops" : "strings" }).values()].flat(),
);

function build(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(build);
  return isRecordedTensor(value) ? tf.tensor(inputValues(value), value.shape, value.dtype) : value;
}

/** The name of the case's first string tensor that is not empty, and the tensor. */
function parsedInput({ kwargs }: Case) {
  for (const [name, value] of Object.entries(kwargs)) {
    if (isRecordedTensor(value) && value.dtype === "string" && value.data.length > 0) return { name, ...value };
  }
  return undefined;
}

/** The input chooses a case, and the rest of it replaces the first string that the case parses. */
function opTarget(ops: RegExp, repair = (bytes: Uint8Array) => bytes): Target {
  const calls = cases
    .flatMap((each) => {
      const parsed = ops.test(each.op) ? parsedInput(each) : undefined;
      return parsed === undefined ? [] : [{ ...each, parsed }];
    })
    .slice(0, 256);
  return {
    seeds: calls.map(({ parsed }, at) => Uint8Array.from([at, ...toBytes(parsed.data[0])])),
    run(input) {
      const { op, kwargs, parsed } = input.among(calls);
      const data = parsed.data.map(toBytes).with(0, repair(input.rest()));
      const call = () => {
        const keywords = Object.fromEntries(Object.entries(kwargs).map(([name, value]) => [name, build(value)]));
        return raw[op]({ ...keywords, [parsed.name]: tf.tensor(data, parsed.shape, "string") });
      };
      return consume(tf.tidy(call));
    },
  };
}

/** Gives each chunk of a PNG its right checksum. */
export function sealChunks(bytes: Uint8Array): Uint8Array {
  const view = new DataView(bytes.buffer);
  for (let start = 8; bytes[0] === 0x89 && start + 12 <= bytes.length; ) {
    const end = start + 8 + view.getUint32(start);
    if (end + 4 <= bytes.length) view.setUint32(end, crc32(bytes.subarray(start + 4, end)));
    start = end + 4;
  }
  return bytes;
}

const COLUMNS = [
  { key_dtype: "string", value_dtype: "int64", key_index: -2, value_index: -1 },
  { key_dtype: "string", value_dtype: "float32", key_index: 0, value_index: 1 },
  { key_dtype: "int64", value_dtype: "string", key_index: 1, value_index: 0 },
] as const;
const VOCABULARY = filesIn("models/made/text-classifier/assets").get("vocabulary.txt") as Uint8Array;
const EQUATIONS = ["ab,bc->ac", "...a,a...->...", "aa,ab->b", "ab,ab->aab", "a...,b...->ab..."];
const DEVICE_NAMES = ["CPU", "cpu:0", "/job:localhost/replica:0/task:0/device:CPU:0", "/job:*/device:GPU:*"];

export const OP_TARGETS: Record<string, Target> = {
  examples: opTarget(/^Parse.*Example/),
  "tensor-proto": opTarget(/^ParseTensor/),
  wav: opTarget(/^DecodeWav/),
  csv: opTarget(/^DecodeCSV/),
  images: opTarget(/^Decode(Png|Bmp|Gif|Image|.*Jpeg)|ExtractJpegShape/, sealChunks),
  strings: opTarget(/^(StringToNumber|DecodeBase64|Decode(Padded)?Raw|Unicode(Decode|Transcode))/),
  vocabulary: {
    seeds: [Uint8Array.of(0, ...VOCABULARY), toBytes("\x01a\t1.5\r\nb\t2\n"), toBytes("\x02a\t1\nb\t2")],
    async run(input) {
      const { key_dtype, value_dtype, ...columns } = input.among(COLUMNS);
      await install([["words.txt", input.rest()]]);
      using table_handle = tf.raw.AnonymousHashTable({ key_dtype, value_dtype });
      // An op with no outputs fails those of the function around it.
      const fill = tf.function(() => {
        tf.raw.InitializeTableFromTextFileV2({ table_handle, filename: `${FOLDER}/words.txt`, ...columns });
        return tf.raw.LookupTableSizeV2({ table_handle });
      });
      try {
        await consume(fill());
      } finally {
        fill.dispose();
      }
    },
  },
  einsum: {
    seeds: EQUATIONS.map(toBytes),
    run(input) {
      const equation = decoder.decode(input.rest().subarray(0, 24));
      const inputs = () => equation.split(",").map(() => tf.ones([2, 2]));
      return consume(tf.tidy(() => tf.raw.Einsum({ equation, inputs: inputs() })));
    },
  },
  "device-name": {
    seeds: DEVICE_NAMES.map(toBytes),
    run: (input) => consume(tf.device(decoder.decode(input.rest()), () => tf.scalar(1))),
  },
};
