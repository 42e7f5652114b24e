import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { InputError } from "../../examples/command.ts";
import { loadEmbedded, loadMnist } from "../../examples/digits/data.ts";
import { shuffledBatches } from "../../examples/digits/dataset.ts";

function idx(shape, values = new Uint8Array(shape.reduce((a, b) => a * b)).fill(255)) {
  const header = Buffer.alloc(4 + 4 * shape.length);
  for (const [i, word] of [0x800 + shape.length, ...shape].entries()) header.writeUInt32BE(word, 4 * i);
  return Buffer.concat([header, Buffer.from(values)]);
}

const IMAGES = "train-images-idx3-ubyte";
const LABELS = "train-labels-idx1-ubyte";
const FILES = {
  [IMAGES]: idx([3, 4, 5]),
  [LABELS]: idx([3], [7, 0, 9]),
  "t10k-images-idx3-ubyte": idx([2, 4, 5]),
  "t10k-labels-idx1-ubyte": idx([2], [1, 2]),
};

function folderOf(files) {
  const folder = mkdtempSync(join(tmpdir(), "eagerflow-mnist-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, bytes] of Object.entries(files)) if (bytes) writeFileSync(join(folder, name), bytes);
  return folder;
}

function expectRefusal(folder, message) {
  expect(() => loadMnist(folder)).toThrow(InputError);
  expect(() => loadMnist(folder)).toThrow(message);
  expect(() => loadMnist(folder)).toThrow(/^[^\n]+$/);
}

test("the embedded digits keep every fifth image for the test", () => {
  const { training, test } = loadEmbedded();
  expect([training.labels.length, test.labels.length]).toEqual([1437, 360]);
  expect([...training.labels.subarray(0, 5)]).toEqual([1, 2, 3, 4, 6]);
  expect([...test.labels.subarray(0, 3)]).toEqual([0, 5, 0]);
  expect([...test.pixels.subarray(0, 5)]).toEqual([0, 0, 5 / 16, 13 / 16, 9 / 16]);
});

test("every epoch visits each image once, in a new order", () => {
  const batches = shuffledBatches(10, 4, 2).map((batch) => [...batch]);
  expect(batches.map((batch) => batch.length)).toEqual([4, 4, 2, 4, 4, 2]);
  const epochs = [batches.slice(0, 3).flat(), batches.slice(3).flat()];
  expect(epochs[0]).not.toEqual(epochs[1]);
  for (const epoch of epochs) expect(epoch.sort()).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
});

describe("--mnist", () => {
  test.each([
    ["plain files", ([name, bytes]) => [name, bytes]],
    ["gzipped files", ([name, bytes]) => [`${name}.gz`, gzipSync(bytes)]],
    ["names with a dot before idx", ([name, bytes]) => [name.replace("-idx", ".idx"), bytes]],
    ["files that were unpacked but not renamed", ([name, bytes]) => [`${name}.gz`, bytes]],
  ])("reads %s", (_, store) => {
    const { training, test } = loadMnist(`${folderOf(Object.fromEntries(Object.entries(FILES).map(store)))}/`);
    const pixels = new Float32Array(60).fill(1);
    expect(training).toEqual({ pixels, labels: Int32Array.of(7, 0, 9), height: 4, width: 5 });
    expect(test.labels).toEqual(Int32Array.of(1, 2));
  });

  test("passes over a folder that is named like a file", () => {
    const folder = folderOf({ ...FILES, [IMAGES]: null, "train-images.idx3-ubyte": FILES[IMAGES] });
    mkdirSync(join(folder, IMAGES));
    expect(loadMnist(folder).training.height).toBe(4);
  });

  test("refuses a path that is not a folder", () => {
    expectRefusal(join(folderOf({}), "absent"), /absent: no such file or directory/);
    expectRefusal(join(folderOf(FILES), IMAGES), /ubyte: not a directory/);
  });

  test.each([
    ["a missing file", { [LABELS]: null }, /has no train-labels-idx1-ubyte/],
    ["an empty file", { [IMAGES]: Buffer.alloc(0) }, /train-images-idx3-ubyte is not an IDX file of images/],
    ["a web page", { [LABELS]: Buffer.from("<html>Not found</html>") }, /is not an IDX file of labels/],
    ["images in place of labels", { [LABELS]: FILES[IMAGES] }, /is not an IDX file of labels/],
    ["a file cut short", { [IMAGES]: FILES[IMAGES].subarray(0, -1) }, /59 bytes of data, and its header promises 60/],
    ["a gzip file cut short", { [IMAGES]: gzipSync(FILES[IMAGES]).subarray(0, 20) }, /ubyte: damaged gzip data/],
    ["too few labels", { [LABELS]: idx([2], [1, 2]) }, /has 2 labels for 3 images/],
    ["a label that is no digit", { [LABELS]: idx([3], [1, 10, 2]) }, /has the label 10/],
    ["no images", { [IMAGES]: idx([0, 4, 5]), [LABELS]: idx([0]) }, /has 0 images/],
    ["images too small to pool", { [IMAGES]: idx([3, 2, 2]) }, /images of 2x2/],
    ["images of two sizes", { [IMAGES]: idx([3, 5, 4]) }, /training images of 5x4 but test images of 4x5/],
  ])("refuses %s", (_, changes, message) => {
    expectRefusal(folderOf({ ...FILES, ...changes }), message);
  });
});
