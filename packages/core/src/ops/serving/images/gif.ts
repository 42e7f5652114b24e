import { GifReader } from "omggif";
import { ensure } from "../../../tensor/index.ts";
import { blankImage, decoding, type Pixels } from "./pixels.ts";

const TRAILER = 0x3b;

/** Like TensorFlow, this draws each frame over the one before it, whatever its disposal method. */
export function decodeGif(bytes: Uint8Array, isAnimated: boolean): Pixels {
  const reader = decoding("GIF", () => new GifReader(bytes));
  const { width, height } = reader;
  const count = reader.numFrames();
  ensure(count > 0, () => "contents is a GIF with no frames");
  const { data_offset: start, data_length: length } = reader.frameInfo(count - 1);
  ensure(bytes.includes(TRAILER, start + length), () => `contents is a GIF that is cut short at byte ${bytes.length}`);
  const frames = blankImage([isAnimated ? count : 1, height, width, 3]);
  const canvas = blankImage([height, width, 4]).data as Uint8Array;
  for (let frame = 0, end = 0; frame < frames.shape[0]; frame++) {
    const part = reader.frameInfo(frame);
    ensure(
      part.x + part.width <= width && part.y + part.height <= height,
      () => `contents is a GIF whose frame ${frame} lies outside its ${width} by ${height} pixels`,
    );
    decoding("GIF", () => reader.decodeAndBlitFrameRGBA(frame, canvas));
    for (let at = 0; at < canvas.length; at++) if (at % 4 !== 3) frames.data[end++] = canvas[at];
  }
  return frames;
}
