// JPEG. The standard leaves rounding open, so samples differ from those of TensorFlow's libjpeg by a few levels. The
// codec is only asked for the stored planes: it would repeat colour samples where libjpeg interpolates them.
import { decode, encode } from "jpeg-js";
import { ensure } from "../../../tensor/index.ts";
import { type JpegHeader, readJpegHeader } from "./jpeg-header.ts";
import { blankImage, decoding, ensureFewPixels, type Pixels } from "./pixels.ts";

/** A block of 8 by 8 samples takes at least a bit. */
const MOST_PIXELS_PER_BYTE = 512;
/** Where Adobe's segment has the byte that is 0 for RGB. */
const TRANSFORM_OFFSET = 15;
const UNASSIGNED_SEGMENT = 0xef;
/** The codec's own estimate is about 25 bytes a pixel. */
const MEMORY_LIMIT_MB = 2048;

export interface JpegOptions {
  readonly channels: number;
  readonly ratio?: number;
  readonly fancy_upscaling?: boolean;
  readonly try_recover_truncated?: boolean;
}

/** For each position along an axis, those of the nearest sample and of the next nearest. */
function neighbours(length: number, span: number): number[][] {
  const last = length - 1 - ((length - 1) % span);
  return Array.from({ length }, (_, at) => [
    at,
    span === 1 ? at : Math.min(Math.max(at % 2 ? at + 1 : at - 1, 0), last),
  ]);
}

/** Turns samples that were repeated over two pixels into a ramp, by weighing the nearest 3 and the next 1. */
function interpolate(planes: Uint8Array, { height, width, spans }: JpegHeader): Uint8Array {
  const result = planes.slice();
  for (const [component, [down, across]] of spans.entries()) {
    if (down * across === 1 || ![down, across].every((span) => span === 1 || span === 2)) continue;
    if (across === 2 && width <= 4) continue;
    const columns = neighbours(width, across);
    const sample = (row: number, column: number) => planes[3 * (row * width + column) + component];
    for (const [row, farRow] of neighbours(height, down)) {
      for (const [column, farColumn] of columns) {
        const near = 3 * sample(row, column) + sample(farRow, column);
        const far = 3 * sample(row, farColumn) + sample(farRow, farColumn);
        result[3 * (row * width + column) + component] = (3 * near + far + 8 - (column % 2)) >> 4;
      }
    }
  }
  return result;
}

/** The mean of each square of `ratio` by `ratio` pixels. */
function shrink(planes: Uint8Array, { height, width }: JpegHeader, ratio: number): Uint8Array {
  const columns = Math.ceil(width / ratio);
  return new Uint8Array(3 * columns * Math.ceil(height / ratio)).map((_, at) => {
    const [top, left] = [Math.floor(at / 3 / columns) * ratio, (Math.floor(at / 3) % columns) * ratio];
    let total = 0;
    for (let row = top; row < top + ratio; row++) {
      for (let column = left; column < left + ratio; column++) {
        total += planes[3 * (Math.min(row, height - 1) * width + Math.min(column, width - 1)) + (at % 3)];
      }
    }
    return Math.round(total / ratio ** 2);
  });
}

export function decodeJpeg(given: Uint8Array, options: JpegOptions): Pixels {
  const { ratio = 1, fancy_upscaling: interpolates = true, try_recover_truncated: tolerantDecoding = false } = options;
  const header = readJpegHeader(given);
  const { height, width, spans, adobeAt } = header;
  ensure(
    height * width <= given.length * MOST_PIXELS_PER_BYTE,
    () => `contents is a damaged JPEG: its ${given.length} bytes cannot hold ${width} by ${height} pixels`,
  );
  ensureFewPixels([height, width]);
  const channels = options.channels || Math.min(spans.length, 3);
  ensure(channels !== 4, () => "attr channels is 4, but a JPEG has no alpha");
  const image = blankImage([Math.ceil(height / ratio), Math.ceil(width / ratio), channels]);

  const hasMarker = spans.length === 3 && adobeAt !== undefined;
  const isLumaAndChroma = spans.length === 3 && !(hasMarker && given[adobeAt + TRANSFORM_OFFSET] === 0);
  // Adobe's marker would overrule `colorTransform`.
  const bytes = hasMarker ? given.with(adobeAt + 1, UNASSIGNED_SEGMENT) : given;
  const settings = {
    colorTransform: false,
    formatAsRGBA: false,
    tolerantDecoding,
    maxMemoryUsageInMB: MEMORY_LIMIT_MB,
  };
  let planes = decoding("JPEG", () => decode(bytes, { ...settings, useTArray: true })).data;
  ensure(planes.length === 3 * height * width, () => "contents is a damaged JPEG: its frames differ in size");
  if (ratio > 1) planes = shrink(planes, header, ratio);
  else if (interpolates && spans.length === 3 && channels === 3) planes = interpolate(planes, header);

  const output = new Uint8ClampedArray(image.data.buffer);
  for (let at = 0; at < planes.length; at += 3) {
    const [first, second, third] = [planes[at], planes[at + 1], planes[at + 2]];
    if (channels === 1) output[at / 3] = isLumaAndChroma ? first : 0.299 * first + 0.587 * second + 0.114 * third;
    else {
      output[at] = isLumaAndChroma ? first + 1.402 * (third - 128) : first;
      output[at + 1] = isLumaAndChroma ? first - 0.34414 * (second - 128) - 0.71414 * (third - 128) : second;
      output[at + 2] = isLumaAndChroma ? first + 1.772 * (second - 128) : third;
    }
  }
  return image;
}

/** The codec returns its bytes through Node's `Buffer.from`, so other hosts are lent one for the call. */
function withBuffer<Result>(work: () => Result): Result {
  if ("Buffer" in globalThis) return work();
  Reflect.set(globalThis, "Buffer", Uint8Array);
  try {
    return work();
  } finally {
    Reflect.deleteProperty(globalThis, "Buffer");
  }
}

export function encodeJpeg({ shape: [height, width], data: colors }: Pixels, quality: number): Uint8Array {
  const data = new Uint8Array(4 * height * width).map((_, at) => colors[at - (at >> 2)]);
  return withBuffer(() => encode({ width, height, data }, Math.max(quality, 1)).data);
}
