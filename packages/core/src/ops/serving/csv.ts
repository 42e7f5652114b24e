import { ensure, formatShape, hostTensor, partialSizeOf, textToByteString } from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { refuseGradient } from "../refuse-gradient.ts";
import { quoted, stringsOf } from "../strings/elements.ts";
import { readNumber } from "../strings/number-formats.ts";

/** Where the field that opens with a quote at `start` has its closing one. Inside it, a quote is written twice. */
function closingQuote(record: string, start: number, delimiter: string): number {
  let at = record.indexOf('"', start + 1);
  while (at >= 0 && record[at + 1] === '"') at = record.indexOf('"', at + 2);
  ensure(
    at >= 0 && (record[at + 1] ?? delimiter) === delimiter,
    () => `the record ${quoted(record)} has a quoted field that does not end with a quote`,
  );
  return at;
}

/** The first `limit` fields. What follows them is not checked. */
function fieldsOf(record: string, delimiter: string, hasQuotes: boolean, limit: number): string[] {
  const fields: string[] = [];
  for (let start = 0; start < record.length && fields.length < limit; start++) {
    if (record[start] === "\n" || record[start] === "\r") continue;
    if (hasQuotes && record[start] === '"') {
      const end = closingQuote(record, start, delimiter);
      fields.push(record.slice(start + 1, end).replaceAll('""', '"'));
      start = end + 1;
      continue;
    }
    const end = record.indexOf(delimiter, start);
    const field = record.slice(start, end < 0 ? undefined : end);
    ensure(
      !(hasQuotes ? /["\r\n]/ : /[\r\n]/).test(field),
      () => `the field ${quoted(field)} holds a quote or a line end, and so must be quoted`,
    );
    fields.push(field);
    start += field.length;
  }
  return record.endsWith(delimiter) ? [...fields, ""] : fields;
}

export const DecodeCSV = defineOp("DecodeCSV", {
  inputs: { records: "string", record_defaults: "...OUT_TYPE" },
  outputs: { output: "...OUT_TYPE" },
  attrs: {
    OUT_TYPE: { ...attr.types(undefined, 1), allowed: ["float32", "float64", "int32", "int64", "string"] },
    field_delim: attr.string(","),
    use_quote_delim: attr.bool(true),
    na_value: attr.string(""),
    select_cols: attr.ints([]),
  },
  shape({ records, record_defaults: defaults }, { field_delim, select_cols: columns }) {
    ensure(
      textToByteString(field_delim).length === 1,
      () => `attr field_delim is "${field_delim}", but must be one byte`,
    );
    ensure(
      [0, defaults.length].includes(columns.length) && columns.every((column, at) => column > (columns[at - 1] ?? -1)),
      () => `attr select_cols is [${columns}], but must be ${defaults.length} rising column numbers`,
    );
    return defaults.map(({ shape }, at) => {
      ensure(
        (shape?.length ?? 0) <= 1 && partialSizeOf(shape) <= 1,
        () => `record_defaults[${at}] has shape ${formatShape(shape)}, but must be one value or none`,
      );
      return records.shape;
    });
  },
  host({ records, record_defaults: defaults }, { field_delim, use_quote_delim, na_value, select_cols: columns }) {
    const rows = stringsOf(records).map((record) => {
      const all = fieldsOf(record, field_delim, use_quote_delim, (columns.at(-1) ?? Infinity) + 1);
      const fields = columns.length === 0 ? all : columns.flatMap((column) => all[column] ?? []);
      ensure(
        fields.length === defaults.length,
        () => `the record ${quoted(record)} gives ${fields.length} fields, but must give ${defaults.length}`,
      );
      return fields;
    });
    const blanks = ["", textToByteString(na_value)];
    return defaults.map(({ dtype, data: [fallback] }, column) => {
      const values = rows.map(({ [column]: field }, row) => {
        const value = blanks.includes(field) ? fallback : dtype === "string" ? field : readNumber(field, dtype);
        ensure(
          value !== undefined,
          () => `field ${column} of record ${row} is ${quoted(field)}, but must be a ${dtype}`,
        );
        return value;
      });
      return hostTensor(dtype, records.shape, values);
    });
  },
  ...refuseGradient("DecodeCSV"),
});
