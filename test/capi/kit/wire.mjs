// Protocol buffers by field number, so that the tests do not lean on the schema that they check.

function varint(value) {
  const bytes = [];
  let rest = BigInt.asUintN(64, BigInt(value));
  for (; rest > 127n; rest >>= 7n) bytes.push(Number(rest & 127n) | 128);
  return [...bytes, Number(rest)];
}

/** A message is a list of `[field, value]`. A value is an integer, a string, bytes or a message. */
export function encode(message) {
  const fields = message.flatMap(([field, value]) => {
    if (typeof value === "number" || typeof value === "bigint") return [...varint(field * 8), ...varint(value)];
    const bytes = Array.isArray(value)
      ? encode(value)
      : typeof value === "string"
        ? new TextEncoder().encode(value)
        : value;
    return [...varint(field * 8 + 2), ...varint(bytes.length), ...bytes];
  });
  return Uint8Array.from(fields);
}

/** Every value at a path of field numbers: a number for a varint, and otherwise bytes. */
export function pick(bytes, ...[field, ...rest]) {
  let position = 0;
  const readVarint = () => {
    let value = 0n;
    for (let shift = 0n; ; shift += 7n) {
      value |= BigInt(bytes[position] & 127) << shift;
      if (!(bytes[position++] & 128)) return Number(BigInt.asIntN(64, value));
    }
  };
  const readValue = (wireType) => {
    if (wireType === 0) return readVarint();
    const size = wireType === 2 ? readVarint() : wireType === 1 ? 8 : 4;
    position += size;
    return bytes.subarray(position - size, position);
  };
  const found = [];
  while (position < (bytes?.length ?? 0)) {
    const tag = readVarint();
    const value = readValue(tag & 7);
    if (tag >> 3 === field) found.push(value);
  }
  return rest.length === 0 ? found : found.flatMap((inner) => pick(inner, ...rest));
}
