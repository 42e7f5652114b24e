import { type DescMessage, fromBinary, type MessageShape } from "@bufbuild/protobuf";
import { type StatusCode, StatusError } from "../../tensor/index.ts";

/** `fromBinary`, failing with a `StatusError` that names the message. */
export function parseMessage<Schema extends DescMessage>(
  schema: Schema,
  bytes: Uint8Array,
  code: StatusCode = "INVALID_ARGUMENT",
): MessageShape<Schema> {
  try {
    return fromBinary(schema, bytes);
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : cause;
    throw new StatusError(code, `The ${bytes.length} bytes given are not a ${schema.name}: ${reason}`, { cause });
  }
}
