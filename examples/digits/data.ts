// Reads the two data sets. README.md has the credit for the embedded one.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { getSystemErrorMap } from "node:util";
import { gunzipSync } from "node:zlib";
import { InputError } from "../command.ts";
import { type Digits, parseDigits, type Split } from "./dataset.ts";

export function loadEmbedded(): Split {
  return parseDigits(gunzipSync(readFileSync(new URL("digits.csv.gz", import.meta.url))).toString());
}

function reading<T>(path: string, read: (path: string) => T): T {
  try {
    return read(path);
  } catch (error) {
    const { errno = 0, syscall, message, name } = error as Error & { errno?: number; syscall?: string };
    if (name === "NotCapable") throw error;
    const reason = syscall ? getSystemErrorMap().get(errno)?.[1] : `damaged gzip data (${message})`;
    throw new InputError(`cannot read ${path}: ${reason ?? message}`);
  }
}

/** Copies of MNIST differ in the punctuation of their file names, and in whether they are compressed. */
function findFile(folder: string, name: string): string {
  const spelling = new RegExp(`^${name.replaceAll("-", "[-_.]")}(\\.gz)?$`, "i");
  const entries = reading(folder, (path) => readdirSync(path, { withFileTypes: true }));
  const found = entries.find((entry) => !entry.isDirectory() && spelling.test(entry.name));
  if (!found) throw new InputError(`${folder} has no ${name} or ${name}.gz`);
  return join(folder, found.name);
}

/** An IDX file of bytes: big-endian words for its type and rank and for each dimension, then the values. */
function readIdx(file: string, rank: number): { shape: number[]; values: Uint8Array } {
  const bytes = reading(file, (path) => {
    const stored = readFileSync(path);
    return stored[0] === 0x1f && stored[1] === 0x8b ? gunzipSync(stored) : stored;
  });
  const headerSize = 4 * (1 + rank);
  if (bytes.length < headerSize || bytes.readUInt32BE(0) !== 0x800 + rank) {
    throw new InputError(`${file} is not an IDX file of ${rank === 1 ? "labels" : "images"}`);
  }
  const shape = Array.from({ length: rank }, (_, axis) => bytes.readUInt32BE(4 + 4 * axis));
  const values = bytes.subarray(headerSize);
  const size = shape.reduce((a, b) => a * b);
  if (values.length !== size) {
    throw new InputError(`${file} is damaged: it has ${values.length} bytes of data, and its header promises ${size}`);
  }
  return { shape, values };
}

function readMnistPart(folder: string, part: string): Digits {
  const imageFile = findFile(folder, `${part}-images-idx3-ubyte`);
  const labelFile = findFile(folder, `${part}-labels-idx1-ubyte`);
  const images = readIdx(imageFile, 3);
  const labels = readIdx(labelFile, 1).values;
  const [count, height, width] = images.shape;
  if (count === 0 || Math.min(height, width) < 4) {
    throw new InputError(`${imageFile} has ${count} images of ${height}x${width}; expected some of 4x4 or more`);
  }
  if (labels.length !== count) throw new InputError(`${labelFile} has ${labels.length} labels for ${count} images`);
  const stray = labels.find((label) => label > 9);
  if (stray !== undefined) throw new InputError(`${labelFile} has the label ${stray}; expected 0 to 9`);
  const pixels = new Float32Array(images.values).map((ink) => ink / 255);
  return { pixels, labels: new Int32Array(labels), height, width };
}

export function loadMnist(folder: string): Split {
  const [training, test] = ["train", "t10k"].map((part) => readMnistPart(folder, part));
  const [trainingSize, testSize] = [training, test].map(({ height, width }) => `${height}x${width}`);
  if (trainingSize !== testSize) {
    throw new InputError(`${folder} has training images of ${trainingSize} but test images of ${testSize}`);
  }
  return { training, test };
}
