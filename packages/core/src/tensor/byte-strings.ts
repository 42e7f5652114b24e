// TensorFlow's strings are bytes. Holding each byte as one character gives them JavaScript's comparison, hashing,
// slicing and joining for free.

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const NOT_ASCII = /[\u0080-\uffff]/;
/** Well under every engine's limit on the number of arguments. */
const CHUNK_BYTES = 8192;

export function bytesToByteString(bytes: Uint8Array): string {
  let result = "";
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
    result += Reflect.apply(String.fromCharCode, null, bytes.subarray(start, start + CHUNK_BYTES));
  }
  return result;
}

export function byteStringToBytes(byteString: string): Uint8Array {
  const bytes = new Uint8Array(byteString.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = byteString.charCodeAt(index);
  return bytes;
}

/** The UTF-8 bytes of `text`. */
export function textToByteString(text: string): string {
  return NOT_ASCII.test(text) ? bytesToByteString(encoder.encode(text)) : text;
}

export function byteStringToText(byteString: string): string {
  return NOT_ASCII.test(byteString) ? decoder.decode(byteStringToBytes(byteString)) : byteString;
}
