// GIF. The library only finds the frames: its own decompression can loop for ever, and lets a short frame pass.
import { GifReader } from "omggif";
import { ensure } from "../../../tensor/index.ts";
import { blankImage, decoding, type Pixels } from "./pixels.ts";

const TRAILER = 0x3b;
const MAX_CODE_BITS = 12;
const MAX_CODES = 1 << MAX_CODE_BITS;
/** The first row of each pass of an interlaced frame, and the step between its rows. */
const PASSES = [
  [0, 8],
  [4, 8],
  [2, 4],
  [1, 2],
];

/** Gives a function that reads a code of some bits from the blocks at `start`, or -1 past their end. */
function codeReader(bytes: Uint8Array, start: number): (width: number) => number {
  let [position, blockEnd, bits, bitCount] = [start, start, 0, 0];
  return (width) => {
    for (; bitCount < width; bitCount += 8) {
      if (position === blockEnd) blockEnd += 1 + (bytes[position++] ?? 0);
      if (position >= Math.min(blockEnd, bytes.length)) return -1;
      bits |= bytes[position++] << bitCount;
    }
    const code = bits & ((1 << width) - 1);
    bits >>= width;
    bitCount -= width;
    return code;
  };
}

/** The first `count` colour numbers of the LZW stream at `start`. Each code stands for a run that came earlier. */
function decompress(bytes: Uint8Array, start: number, count: number): Uint8Array {
  const complaint = () => "contents is a damaged GIF: a frame's pixels are corrupt or cut short";
  const colorBits = bytes[start];
  ensure(colorBits <= 8, complaint);
  const clear = 1 << colorBits;
  const readCode = codeReader(bytes, start + 1);
  const colors = new Uint8Array(count);
  // Run `n` since the last clear code lies from `starts[n]`, and code `clear + 2 + n` is that run and one more.
  let starts: number[] = [];
  for (let end = 0; end < count; ) {
    const lastCode = clear + 1 + starts.length;
    const code = readCode(Math.min(Math.max(32 - Math.clz32(lastCode), colorBits + 1), MAX_CODE_BITS));
    ensure(code >= 0 && code !== clear + 1 && code <= lastCode, complaint);
    if (code === clear) {
      starts = [];
      continue;
    }
    if (lastCode < MAX_CODES) starts.push(end);
    if (code < clear) colors[end++] = code;
    else {
      const run = code - clear - 2;
      for (let at = starts[run]; at <= starts[run + 1] && end < count; at++) colors[end++] = colors[at];
    }
  }
  return colors;
}

function draw(canvas: Uint8Array, reader: GifReader, frame: number, bytes: Uint8Array): void {
  const { x, y, width, height, interlaced, palette_offset, palette_size, transparent_index, data_offset } =
    reader.frameInfo(frame);
  ensure(
    x + width <= reader.width && y + height <= reader.height,
    () => `contents is a GIF whose frame ${frame} lies outside its ${reader.width} by ${reader.height} pixels`,
  );
  const colors = decompress(bytes, data_offset, width * height);
  const complaint = () => `contents is a damaged GIF: frame ${frame} has a colour that its palette lacks`;
  let next = 0;
  for (const [first, step] of interlaced ? PASSES : [[0, 1]]) {
    for (let row = first; row < height; row += step) {
      for (let column = 0, at = 3 * ((y + row) * reader.width + x); column < width; column++, at += 3) {
        const color = colors[next++];
        if (color === transparent_index) continue;
        ensure(palette_offset !== null && color < palette_size, complaint);
        for (let channel = 0; channel < 3; channel++)
          canvas[at + channel] = bytes[palette_offset + 3 * color + channel];
      }
    }
  }
}

/** Like TensorFlow, this draws each frame over the one before it, whatever its disposal method. */
export function decodeGif(bytes: Uint8Array, isAnimated: boolean): Pixels {
  const reader = decoding("GIF", () => new GifReader(bytes));
  const { width, height } = reader;
  const count = reader.numFrames();
  ensure(count > 0, () => "contents is a GIF with no frames");
  const { data_offset: start, data_length: length } = reader.frameInfo(count - 1);
  ensure(bytes.includes(TRAILER, start + length), () => `contents is a GIF that is cut short at byte ${bytes.length}`);
  const frames = blankImage([isAnimated ? count : 1, height, width, 3]);
  const size = 3 * height * width;
  for (let frame = 0; frame < frames.shape[0]; frame++) {
    if (frame > 0) frames.data.copyWithin(frame * size, (frame - 1) * size, frame * size);
    draw(frames.data.subarray(frame * size, (frame + 1) * size) as Uint8Array, reader, frame, bytes);
  }
  return frames;
}
