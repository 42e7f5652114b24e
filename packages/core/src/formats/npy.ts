// NumPy's `.npy`: a magic string, a version, a Python dictionary that describes the array, and its bytes.
import { attempt, concatenateBytes, type ReadOptions, readFile, toUri, type Uri, writeFile } from "../io/index.ts";
import {
  ALL_TYPES,
  allocateHostData,
  byteStringToBytes,
  bytesOf,
  bytesToByteString,
  DTYPES,
  type DType,
  type DTypeKind,
  ensure,
  formatShape,
  type HostData,
  type HostTensor,
  MAX_RANK,
  partCount,
  type Shape,
  StatusError,
  sizeOf,
  stridesOf,
  type TypedArray,
  textToByteString,
} from "../tensor/index.ts";

const MAGIC = "\x93NUMPY";
const ALIGNMENT = 64;
const KIND_LETTERS: Partial<Record<DTypeKind, string>> = {
  float: "f",
  signed: "i",
  unsigned: "u",
  bool: "b",
  complex: "c",
};

/** NumPy's name for a dtype of numbers, such as `f4`. */
function descriptorOf(dtype: DType): string | undefined {
  const { kind, bytes } = DTYPES[dtype];
  return dtype === "bfloat16" || KIND_LETTERS[kind] === undefined ? undefined : `${KIND_LETTERS[kind]}${bytes}`;
}

function damaged(reason: string): StatusError {
  return new StatusError("DATA_LOSS", reason);
}

function parseHeader(file: Uint8Array): { descriptor: string; isColumnMajor: boolean; shape: Shape; body: Uint8Array } {
  const start = bytesToByteString(file.subarray(0, MAGIC.length));
  if (start.startsWith("PK")) throw damaged("it is a zip archive, such as an .npz; unpack the .npy files in it");
  if (start !== MAGIC || file.length < 12) throw damaged("it is not an .npy file");
  const view = new DataView(file.buffer, file.byteOffset);
  const [offset, length] = file[6] === 1 ? [10, view.getUint16(8, true)] : [12, view.getUint32(8, true)];
  const header = bytesToByteString(file.subarray(offset, offset + length));
  const field = (name: string, pattern: RegExp) => {
    const [, value] = new RegExp(`['"]${name}['"]\\s*:\\s*${pattern.source}`).exec(header) ?? [];
    if (value === undefined) throw damaged(`its header has no valid ${name}`);
    return value;
  };
  const shape = (field("shape", /\(([\d\s,L]*)\)/).match(/\d+/g) ?? []).map(Number);
  if (shape.length > MAX_RANK || !shape.every(Number.isSafeInteger)) throw damaged("its header has no valid shape");
  const descriptor = field("descr", /['"]?([^'"]+)/).replace(/^\[.*/s, "of records");
  const isColumnMajor = field("fortran_order", /(True|False)/) === "True";
  return { descriptor, isColumnMajor, shape, body: file.subarray(offset + length) };
}

/** NumPy pads each string with NULs. */
function decodeString(bytes: Uint8Array, isUnicode: boolean): string {
  const units = isUnicode ? new Uint32Array(bytes.slice().buffer) : bytes;
  const length = units.findLastIndex((unit) => unit !== 0) + 1;
  if (!isUnicode) return bytesToByteString(bytes.subarray(0, length));
  const characters = Array.from(units.subarray(0, length), (point) =>
    String.fromCodePoint(point > 0x10ffff ? 0xfffd : point),
  );
  return textToByteString(characters.join(""));
}

function toRowMajor(body: Uint8Array, shape: Shape, itemBytes: number): Uint8Array {
  const result = new Uint8Array(body.length);
  const [strides, sourceStrides] = [stridesOf(shape), stridesOf(shape.toReversed()).reverse()];
  for (let item = 0; item * itemBytes < body.length; item++) {
    const source = shape.reduce(
      (sum, size, axis) => sum + (Math.floor(item / strides[axis]) % size) * sourceStrides[axis],
      0,
    );
    for (let byte = 0; byte < itemBytes; byte++) result[item * itemBytes + byte] = body[source * itemBytes + byte];
  }
  return result;
}

function decodeNpy(file: Uint8Array): HostTensor {
  const { descriptor, isColumnMajor, shape, body } = parseHeader(file);
  const [, order, letter, digits] = /^([<>|=]?)([a-zA-Z])([1-9]\d*)$/.exec(descriptor) ?? [];
  const isText = letter === "S" || letter === "U";
  const dtype = isText ? "string" : ALL_TYPES.find((candidate) => descriptorOf(candidate) === `${letter}${digits}`);
  if (dtype === undefined) {
    throw new StatusError("UNIMPLEMENTED", `it holds the dtype ${descriptor}; save an array of numbers or strings`);
  }
  const size = sizeOf(shape);
  const itemBytes = Number(digits) * (letter === "U" ? 4 : 1);
  if (body.length < size * itemBytes) {
    throw damaged(
      `it is truncated: the shape ${formatShape(shape)} needs ${size * itemBytes} bytes, not ${body.length}`,
    );
  }
  const stored = body.subarray(0, size * itemBytes);
  const data = allocateHostData(dtype, size);
  const bytes = isText ? new Uint8Array(stored.length) : bytesOf(data as TypedArray);
  bytes.set(isColumnMajor ? toRowMajor(stored, shape, itemBytes) : stored);
  const wordBytes = letter === "U" ? 4 : letter === "S" ? 1 : itemBytes / partCount(dtype);
  if (order === ">") for (let at = 0; at < bytes.length; at += wordBytes) bytes.subarray(at, at + wordBytes).reverse();
  if (dtype === "bool") bytes.set(bytes.map(Math.sign));
  if (!Array.isArray(data)) return { dtype, shape, data };
  const stringAt = (item: number) =>
    decodeString(bytes.subarray(item * itemBytes, (item + 1) * itemBytes), letter === "U");
  return { dtype, shape, data: data.map((_, item) => stringAt(item)) };
}

function encodeElements(dtype: DType, data: HostData): { descriptor: string; body: Uint8Array } {
  if (!Array.isArray(data)) {
    const descriptor = descriptorOf(dtype);
    ensure(descriptor, () => `NumPy has no dtype ${dtype}; cast the tensor to float32`);
    return { descriptor: `${DTYPES[dtype].bytes === 1 ? "|" : "<"}${descriptor}`, body: bytesOf(data) };
  }
  ensure(!data.some((text) => text.endsWith("\0")), () => "An .npy file cannot hold a string that ends in a NUL");
  const width = data.reduce((widest, { length }) => Math.max(widest, length), 1);
  return { descriptor: `|S${width}`, body: byteStringToBytes(data.map((text) => text.padEnd(width, "\0")).join("")) };
}

function encodeNpy({ dtype, shape, data }: HostTensor): Uint8Array {
  const { descriptor, body } = encodeElements(dtype, data);
  const tuple = shape.length === 1 ? `${shape[0]},` : shape.join(", ");
  const fields = `{'descr': '${descriptor}', 'fortran_order': False, 'shape': (${tuple}), }`;
  const preambleBytes = MAGIC.length + 4;
  const length = Math.ceil((preambleBytes + fields.length + 1) / ALIGNMENT) * ALIGNMENT - preambleBytes;
  const header = `${MAGIC}${String.fromCharCode(1, 0, length & 255, length >> 8)}${fields.padEnd(length - 1)}\n`;
  return concatenateBytes([byteStringToBytes(header), body]);
}

export async function readNpy(uri: Uri, options?: ReadOptions): Promise<HostTensor> {
  const file = await readFile(uri, options);
  return attempt("read", toUri(uri), () => decodeNpy(file));
}

export function writeNpy(uri: Uri, tensor: HostTensor): Promise<void> {
  return writeFile(uri, encodeNpy(tensor));
}
